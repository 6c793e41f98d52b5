// The options that libraries read to learn the size of objects and of the heap, under HotSpot's names.
#include <algorithm>

#include "jdk/native_method.h"
#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"

namespace insula::vm {
namespace flag_natives {

struct Flag {
  std::string_view name;
  Unboxed value;
};

std::vector<Flag> flags_of(Thread& self) {
  const auto truth = [](bool value) { return Unboxed{Kind::boolean, Slot::of(value)}; };
  const auto number = [](std::uint64_t value) { return Unboxed{Kind::long_, Slot::of(value)}; };
  const Options& options = self.vm.options;
  return {
      {"UseCompressedOops", truth(true)},
      {"UseCompressedClassPointers", truth(true)},
      {"ObjectAlignmentInBytes", number(object_alignment)},
      {"CompactStrings", truth(true)},
      {"InitialHeapSize", number(self.vm.heap.statistics().total.init)},
      {"MaxHeapSize", number(options.heap.maximum_size)},
      {"MaxMetaspaceSize", number(options.max_metaspace.value_or(SIZE_MAX))},
      {"UseSerialGC", truth(options.heap.collector == CollectorKind::serial)},
      {"UseParallelGC", truth(options.heap.collector == CollectorKind::parallel)},
      {"UseG1GC", truth(options.heap.collector == CollectorKind::g1)},
      {"HeapDumpOnOutOfMemoryError", truth(options.dumps_heap_when_full)},
      {"MaxTenuringThreshold", number(options.heap.max_tenuring_threshold)},
      {"NewRatio", number(options.heap.new_ratio)},
      {"SurvivorRatio", number(options.heap.survivor_ratio)},
      {"ThreadStackSize", number(options.stack_size / KiB)},
      {"DisableExplicitGC", truth(!options.explicit_gc)},
      {"DoEscapeAnalysis", truth(options.escape_analysis)},
      {"TieredStopAtLevel", number(options.top_tier)},
  };
}

std::int32_t count(Thread& self) { return static_cast<std::int32_t>(flags_of(self).size()); }

Handle all_names(Thread& self) {
  std::vector<Handle> names;
  for (const Flag& flag : flags_of(self)) names.push_back(new_string(self, flag.name));
  return new_array_of(self, *self.vm.known.string, names);
}

// Null names ask for all flags. Returns how many it found.
std::int32_t describe(Thread& self, Handle names, Handle result, std::int32_t wanted) {
  if (!names) names = all_names(self);
  Class& origins = boot_class(self, "com/sun/management/VMOption$Origin");
  initialize(self, origins);
  const std::vector<Flag> flags = flags_of(self);
  std::int32_t found = 0;
  for (std::int32_t i = 0; i < wanted; ++i) {
    const Handle name = require_non_null(self, names.element(self, i));
    const auto flag = std::ranges::find(flags, text_of(self, name), &Flag::name);
    if (flag == flags.end()) continue;
    result.set_element(i, construct(self, *result.klass().component,
                                    "(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V",
                                    name, box(self, flag->value.kind, flag->value.value), /*writeable=*/false,
                                    /*external=*/true, self.handle(get_static(origins, "OTHER").as<Ref>())));
    ++found;
  }
  return found;
}

constexpr NativeMethod table[] = {
    no_op("initialize", "()V"),
    native<count>("getInternalFlagCount", "()I"),
    native<all_names>("getAllFlagNames", "()[Ljava/lang/String;"),
    native<describe>("getFlags", "([Ljava/lang/String;[Lcom/sun/management/internal/Flag;I)I"),
    refused("setLongValue", "(Ljava/lang/String;J)V"),
    refused("setDoubleValue", "(Ljava/lang/String;D)V"),
    refused("setBooleanValue", "(Ljava/lang/String;Z)V"),
    refused("setStringValue", "(Ljava/lang/String;Ljava/lang/String;)V"),
};

}  // namespace flag_natives

extern const NativeClass com_sun_management_Flag{"com/sun/management/internal/Flag", flag_natives::table};

}  // namespace insula::vm
