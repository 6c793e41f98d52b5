// The JDK's files: its run-time image and its native libraries.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/scoped.h"

namespace insula::vm {

inline constexpr int jdk_feature_version = 17;

class Installation : Immovable {
 public:
  // Opens java_home(). Throws std::runtime_error.
  Installation();

  const std::filesystem::path& home() const { return home_; }

  std::optional<std::vector<std::uint8_t>> read_class(const std::string& module, std::string_view name) const;

  void* libjava() const { return libjava_; }
  // Null if libjava has no such function.
  void* libjava_symbol(const std::string& name) const;

 private:
  std::filesystem::path home_;
  void* libjava_;
  void* libjimage_;
  void* image_;
  std::int64_t (*find_resource_)(void* image, const char* module, const char* version, const char* name,
                                 std::int64_t* size);
  std::int64_t (*read_resource_)(void* image, std::int64_t location, std::uint8_t* buffer, std::int64_t size);
};

}  // namespace insula::vm
