#include <cstdlib>

#include "jdk/jdk.h"
#include "jdk/native_method.h"
#include "runtime/allocation.h"

namespace insula::vm {
namespace system_props_natives {

// Where Debian's and upstream's JDKs look.
std::string library_path() {
  constexpr std::string_view standard =
      "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:"
      "/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib";
  const char* own = std::getenv("LD_LIBRARY_PATH");
  return own != nullptr ? fmt::format("{}:{}", own, standard) : std::string{standard};
}

// Names and values in turn. A later one wins, so flags override the rest.
Handle vm_properties(Thread& self) {
  const Options& options = self.vm.options;
  const std::filesystem::path& home = Jdk::of(self).installation.home();
  std::vector<std::pair<std::string, std::string>> properties{
      {"java.home", home},
      {"sun.boot.library.path", home / "lib"},
      {"java.library.path", library_path()},
      {"java.class.path", ""},
      {"java.vm.specification.name", "Java Virtual Machine Specification"},
      {"java.vm.specification.vendor", "Oracle Corporation"},
      {"java.vm.specification.version", std::to_string(jdk_feature_version)},
      {"java.vm.name", "Insula 64-Bit VM"},
      {"java.vm.vendor", "Insula"},
      {"java.vm.version", INSULA_VERSION},
      {"java.vm.info", self.vm.compiler != nullptr ? "mixed mode" : "interpreted mode"},
      {"jdk.debug", debug_build ? "fastdebug" : "release"},
  };
  // Without it there is no CompilationMXBean.
  if (self.vm.compiler != nullptr) properties.emplace_back("sun.management.compiler", "Insula Tiered Compilers");
  properties.insert(properties.end(), options.properties.begin(), options.properties.end());

  std::vector<Handle> strings;
  for (const auto& [name, value] : properties)
    strings.insert(strings.end(), {new_string(self, name), new_string(self, value)});
  return new_array_of(self, *self.vm.known.string, strings);
}

constexpr NativeMethod table[] = {
    native<vm_properties>("vmProperties", "()[Ljava/lang/String;"),
};

}  // namespace system_props_natives

extern const NativeClass jdk_internal_util_SystemProps{"jdk/internal/util/SystemProps$Raw",
                                                       system_props_natives::table};

}  // namespace insula::vm
