#pragma once

#include <span>
#include <string_view>

namespace insula::vm {

struct ImportReplacement {
  std::string_view name;
  void* function;
};

// Makes a loaded library call `function` wherever it has imported `name`, by rewriting its global offset table.
void replace_imports(void* library, std::span<const ImportReplacement> replacements);

// "libnio.so".
std::string_view file_name_of(void* library);

}  // namespace insula::vm
