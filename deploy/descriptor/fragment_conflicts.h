#pragma once

#include <map>
#include <string>

#include "deploy/descriptor/descriptor.h"

namespace insula::descriptor {

// Two fragments must not differ in a setting that web.xml leaves to them (Servlet 6.1, 8.2.3).
class FragmentConflicts {
 public:
  explicit FragmentConflicts(const Descriptor& web_xml);

  // Throws DeployError if `fragment` contradicts one that was checked before.
  void check(const Descriptor& fragment);

 private:
  struct Choice {
    std::string value;
    std::string origin;
  };

  TextMap settled_;
  std::map<std::string, Choice> chosen_;
};

}  // namespace insula::descriptor
