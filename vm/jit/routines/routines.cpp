#include "jit/routines/routines.h"

#include <map>

#include "jit/routines/binding.h"
#include "model/class.h"
#include "model/loader.h"

namespace insula::vm::jit {

const Routine* routine_for(const Method& method) {
  // By member_hash. Never destroyed, as threads run on while the process exits.
  static const auto* const routines = [] {
    auto* all = new std::multimap<std::uint32_t, NamedRoutine>;
    for (const auto list : {array_routines, string_routines, number_routines, digest_routines, checksum_routines,
                            cipher_routines, search_routines}) {
      for (const NamedRoutine& named : list()) all->emplace(member_hash({named.name, named.descriptor}), named);
    }
    return all;
  }();

  if (!method.holder->loader->is_boot) return nullptr;
  for (auto [at, end] = routines->equal_range(method.info->hash); at != end; ++at) {
    const NamedRoutine& named = at->second;
    if (named.holder == method.holder->name && method.info->matches({named.name, named.descriptor}, at->first)) {
      return &named.routine;
    }
  }
  return nullptr;
}

}  // namespace insula::vm::jit
