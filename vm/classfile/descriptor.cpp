#include "classfile/descriptor.h"

#include <algorithm>

namespace insula::vm {

std::string dotted(std::string_view internal_name) {
  std::string name{internal_name};
  std::ranges::replace(name, '/', '.');
  return name;
}

std::string slashed(std::string_view binary_name) {
  std::string name{binary_name};
  std::ranges::replace(name, '.', '/');
  return name;
}

}  // namespace insula::vm
