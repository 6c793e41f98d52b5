#include <system_error>

#include "jdk/diagnostics/heap_dump.h"
#include "jdk/native_method.h"
#include "runtime/collection.h"

namespace insula::vm {
namespace hot_spot_diagnostic_natives {

void write_heap_dump(Thread& self, Handle, Handle file, bool only_live) {
  const std::filesystem::path path = units_of(self, require_non_null(self, file));
  if (only_live) collect(self, {.scope = Scope::full, .cause = "Heap Dump"});
  try {
    dump_heap(self, path);
  } catch (const std::system_error& failure) {
    raise(self, ThrowableName{"java/io/IOException"}, failure.what());
  }
}

constexpr NativeMethod table[] = {
    native<write_heap_dump>("dumpHeap0", "(Ljava/lang/String;Z)V"),
};

}  // namespace hot_spot_diagnostic_natives

extern const NativeClass com_sun_management_HotSpotDiagnostic{"com/sun/management/internal/HotSpotDiagnostic",
                                                              hot_spot_diagnostic_natives::table};

}  // namespace insula::vm
