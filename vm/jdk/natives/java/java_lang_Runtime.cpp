#include "jdk/native_method.h"
#include "runtime/collection.h"

namespace insula::vm {
namespace runtime_natives {

std::int32_t available_processors(Thread& self, Handle /*runtime*/) {
  return static_cast<std::int32_t>(self.vm.options.processors);
}

std::int64_t free_memory(Thread& self, Handle /*runtime*/) {
  const MemoryUsage heap = self.vm.heap.statistics().total;
  return heap.committed - heap.used;
}

std::int64_t total_memory(Thread& self, Handle /*runtime*/) { return self.vm.heap.statistics().total.committed; }

std::int64_t max_memory(Thread& self, Handle /*runtime*/) { return self.vm.heap.statistics().total.max; }

void gc(Thread& self, Handle /*runtime*/) {
  if (!self.vm.options.explicit_gc) return;
  if (self.vm.options.explicit_gc_only_marks) return mark_and_unload(self, Cut::by_age, "System.gc()");
  collect(self, {.scope = Scope::full, .cause = "System.gc()"});
}

constexpr NativeMethod table[] = {
    native<available_processors>("availableProcessors", "()I"),
    native<free_memory>("freeMemory", "()J"),
    native<total_memory>("totalMemory", "()J"),
    native<max_memory>("maxMemory", "()J"),
    native<gc>("gc", "()V"),
};

}  // namespace runtime_natives

extern const NativeClass java_lang_Runtime{"java/lang/Runtime", runtime_natives::table};

}  // namespace insula::vm
