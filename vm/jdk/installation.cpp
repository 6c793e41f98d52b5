#include "jdk/installation.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "insula/vm.h"
#include "support/cgroup.h"

namespace insula::vm {
namespace {

// From the line JAVA_VERSION="17.0.2" in the JDK's `release` file; 0 if there is none.
int feature_version_at(const std::filesystem::path& home) {
  constexpr std::string_view key = "JAVA_VERSION=\"";
  std::ifstream release{home / "release"};
  for (std::string line; std::getline(release, line);) {
    if (line.starts_with(key)) return static_cast<int>(std::strtol(line.c_str() + key.size(), nullptr, 10));
  }
  return 0;
}

void* open_library(const std::filesystem::path& file) {
  void* library = dlopen(file.c_str(), RTLD_LAZY);
  if (library == nullptr) throw std::runtime_error{fmt::format("cannot load the JDK's library: {}", dlerror())};
  return library;
}

template <class Function>
Function function_in(void* library, const char* name) {
  void* function = dlsym(library, name);
  if (function == nullptr) throw std::runtime_error{fmt::format("the JDK's library lacks {}", name)};
  return reinterpret_cast<Function>(function);
}

}  // namespace

std::filesystem::path java_home() {
  const char* chosen = std::getenv("INSULA_JAVA_HOME");
  const std::filesystem::path home = chosen != nullptr && *chosen != '\0' ? chosen : INSULA_BUILT_WITH_JAVA_HOME;
  const int version = feature_version_at(home);
  if (version == jdk_feature_version) return std::filesystem::canonical(home);
  throw std::runtime_error{
      fmt::format("{} {}; install OpenJDK {} and name its folder in INSULA_JAVA_HOME", home.string(),
                  version == 0 ? "holds no JDK" : fmt::format("holds JDK {}", version), jdk_feature_version)};
}

std::filesystem::path library_folder() {
  Dl_info self;
  dladdr(reinterpret_cast<void*>(&feature_version_at), &self);
  return std::filesystem::canonical(self.dli_fname).parent_path();
}

unsigned usable_processors() {
  static const unsigned usable = [] {
    cpu_set_t allowed;
    const std::size_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return std::min(count, cgroup_processor_limit().value_or(count));
  }();
  return usable;
}

Installation::Installation()
    : home_(java_home()),
      libjava_(open_library(home_ / "lib/libjava.so")),
      libjimage_(open_library(home_ / "lib/libjimage.so")),
      find_resource_(function_in<decltype(find_resource_)>(libjimage_, "JIMAGE_FindResource")),
      read_resource_(function_in<decltype(read_resource_)>(libjimage_, "JIMAGE_GetResource")) {
  const std::filesystem::path modules = home_ / "lib/modules";
  std::int32_t error = 0;
  image_ = function_in<void* (*)(const char*, std::int32_t*)>(libjimage_, "JIMAGE_Open")(modules.c_str(), &error);
  if (image_ == nullptr) throw std::runtime_error{fmt::format("cannot open the JDK's classes in {}", modules.string())};
}

std::optional<std::vector<std::uint8_t>> Installation::read_class(const std::string& module,
                                                                  std::string_view name) const {
  std::int64_t size = 0;
  const std::int64_t location =
      find_resource_(image_, module.c_str(), "", fmt::format("{}.class", name).c_str(), &size);
  if (location == 0) return std::nullopt;
  std::vector<std::uint8_t> bytes(size);
  read_resource_(image_, location, bytes.data(), size);
  return bytes;
}

void* Installation::libjava_symbol(const std::string& name) const { return dlsym(libjava_, name.c_str()); }

}  // namespace insula::vm
