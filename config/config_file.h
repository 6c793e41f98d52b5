#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "config/settings.h"

namespace insula {

// One line: "insula.yaml:3: unknown key "vm.haep"; did you mean "heap"?"
class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Configuration {
  Settings settings;
  std::vector<std::string> warnings;  // a line for each key that is valid but unwise
  std::filesystem::path file;         // empty for the defaults
};

// Both throw ConfigError. A relative path in the text is relative to the folder of `file`.
Configuration read_configuration(const std::filesystem::path& file);
Configuration parse_configuration(const std::string& text, const std::filesystem::path& file);

}  // namespace insula
