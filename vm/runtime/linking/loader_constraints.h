// Loading constraints (JVMS 5.3.4): two loaders that share a descriptor must agree on the classes in it.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "model/loader.h"
#include "runtime/thread.h"

namespace insula::vm {

class LoaderConstraints : Immovable {
 public:
  // `user` links against, or overrides, a member of `holder`. Throws LinkageError.
  void impose(Thread& self, const Class& user, const Class& holder, NameAndType member);

  // Loader::record_class, unless a constraint forbids it: then throws LinkageError.
  Class& record_class(Thread& self, Loader& loader, Class& klass);

  void forget_dead_arenas();

 private:
  // Loaders that must agree on one name, and the class once any of them has it.
  struct Agreement {
    std::vector<Loader*> loaders;
    Class* klass = nullptr;
  };
  struct Conflict {
    Class* first;
    Class* second;
  };

  std::optional<Conflict> unite(std::string_view name, Loader& first, Loader& second);

  std::mutex mutex_;
  std::map<std::string, std::vector<Agreement>, std::less<>> by_name_;
};

}  // namespace insula::vm
