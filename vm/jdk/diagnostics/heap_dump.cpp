#include "jdk/diagnostics/heap_dump.h"

#include <fmt/core.h>
#include <unistd.h>

#include "classfile/attributes.h"
#include "jdk/diagnostics/hprof_file.h"
#include "jdk/diagnostics/root_callback.h"
#include "runtime/collection.h"
#include "runtime/fields.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

class HeapDumper {
 public:
  HeapDumper(Vm& vm, HprofFile& file) : vm_(vm), file_(file) {}

  // Readers want the classes' names and the stack traces before the first segment of the heap.
  void dump() {
    std::vector<Thread*> threads;
    vm_.threads.for_each([&](Thread& thread) {
      if (thread.object != Ref::null) threads.push_back(&thread);
    });
    std::vector<Class*> classes;
    const auto add_with_arrays = [&](Class* element) {
      for (Class* klass = element; klass != nullptr; klass = klass->array_class) {
        if (has_class_record(klass)) classes.push_back(klass);
      }
    };
    std::ranges::for_each(vm_.known.primitives, add_with_arrays);
    vm_.metaspace.for_each_arena([&](Arena& arena) { std::ranges::for_each(arena.classes(), add_with_arrays); });

    for (const Class* klass : classes) declare(*klass);
    file_.write(Record::stack_trace, Bytes{}.put(no_trace, U4{0}, U4{0}));
    for (Thread* thread : threads) dump_trace(*thread);
    for (const Class* klass : classes) dump_class(*klass);
    vm_.heap.for_each_object([&](Object* object) { dump_object(object); });
    for (Thread* thread : threads) dump_roots(*thread);
    for (const Ref global : vm_.global_handles.slots()) {
      if (global != Ref::null) file_.heap().put(Entry::global_root, decode(global), no_object);
    }
  }

 private:
  using Bytes = HprofFile::Bytes;
  using Record = HprofFile::Record;
  using U2 = std::uint16_t;
  using U4 = std::uint32_t;

  enum class Entry : std::uint8_t {
    global_root = 0x01,
    local_root = 0x02,
    frame_root = 0x03,
    permanent_class = 0x05,
    thread_root = 0x08,
    class_ = 0x20,
    instance = 0x21,
    reference_array = 0x22,
    primitive_array = 0x23,
  };

  struct Static {
    std::string name;
    Kind kind;
    Slot value;
  };

  static constexpr U4 no_trace = 1;
  static constexpr U4 unknown_depth = -1;
  static constexpr Object* no_object = nullptr;

  static bool has_class_record(const Class* klass) { return !klass->is_primitive() && klass->mirror != Ref::null; }
  static Object* id_of(const Class* klass) { return klass != nullptr ? decode(klass->mirror) : nullptr; }
  static U4 trace_of(const Thread& thread) { return no_trace + thread.lock_id; }

  void declare(const Class& klass) {
    const U4 serial = serials_.size() + 1;
    serials_[&klass] = serial;
    file_.write(Record::load_class, Bytes{}.put(serial, id_of(&klass), no_trace, file_.name(klass.name)));
    for (const Field& field : klass.fields) file_.name(field.name());
  }

  void dump_trace(Thread& thread) {
    constexpr std::int32_t unknown_line = -1;
    constexpr std::int32_t native_line = -3;
    const std::uint64_t first = frames_ + 1;
    walk_stack(thread, [&](const Activation& call) {
      const Method& method = call.method;
      const ClassImage& image = *method.holder->image;
      const std::int32_t line =
          method.flags.is_native() ? native_line : line_number(image, *method.info, call.bci).value_or(unknown_line);
      file_.write(
          Record::stack_frame,
          Bytes{}.put(++frames_, file_.name(method.name()), file_.name(method.descriptor()),
                      file_.name(source_file(image).value_or("Unknown Source")), serials_[method.holder], line));
      return true;
    });
    Bytes trace;
    trace.put(trace_of(thread), thread.lock_id, static_cast<U4>(frames_ + 1 - first));
    for (std::uint64_t frame = first; frame <= frames_; ++frame) trace.put(frame);
    file_.write(Record::stack_trace, trace);
  }

  void dump_roots(Thread& thread) {
    file_.heap().put(Entry::thread_root, decode(thread.object), thread.lock_id, trace_of(thread));
    Entry kind = Entry::frame_root;
    RootCallback root{[&](Object* object) { file_.heap().put(kind, object, thread.lock_id, unknown_depth); }};
    visit_stack_roots(thread, root);
    kind = Entry::local_root;
    for (Ref& handle : thread.handles()) root.visit(handle);
  }

  // The format has no place for what a mirror's own fields and an arena hold, so they pose as static fields.
  std::vector<Static> statics_in(const Class& klass) const {
    std::vector<Static> statics;
    const auto pose = [&](std::string_view name, Ref object) {
      if (object != Ref::null) statics.push_back({fmt::format("<{}>", name), Kind::reference, Slot::of(object)});
    };
    for (const Field& field : klass.fields) {
      if (field.flags.is_static() && statics_of(field) != nullptr) {
        statics.push_back({std::string{field.name()}, field.kind, load_field(statics_of(field), field)});
      }
    }
    for (const Field& field : vm_.known.class_->fields) {
      if (!field.flags.is_static() && field.kind == Kind::reference) {
        pose(field.name(), id_of(&klass)->at<Ref>(field.offset));
      }
    }
    if (!klass.is_array() && &klass == *std::ranges::find_if(klass.arena->classes(), has_class_record)) {
      for (const Ref* root : klass.arena->roots()) pose("kept by loader", *root);
    }
    statics.resize(std::min<std::size_t>(statics.size(), UINT16_MAX));
    return statics;
  }

  template <class Visit>
  static void for_each_instance_field(const Class& klass, Visit visit) {
    for (const Field& field : klass.fields) {
      if (!field.flags.is_static()) visit(field);
    }
  }

  static U4 instance_bytes(const Class& klass) {
    U4 size = klass.super != nullptr ? instance_bytes(*klass.super) : 0;
    for_each_instance_field(klass, [&](const Field& field) { size += HprofFile::value_size(field.kind); });
    return size;
  }

  void dump_class(const Class& klass) {
    constexpr U2 no_constants = 0;
    Bytes& out = file_.heap();
    out.put(Entry::class_, id_of(&klass), no_trace, id_of(klass.is_array() ? vm_.known.object : klass.super),
            decode(klass.loader->object), no_object, no_object, no_object, no_object, instance_bytes(klass),
            no_constants);
    const std::vector<Static> statics = statics_in(klass);
    out.put(static_cast<U2>(statics.size()));
    for (const auto& [name, kind, value] : statics) {
      out.put(file_.name(name), HprofFile::type_code(kind)).put_value(kind, value);
    }
    U2 count = 0;
    for_each_instance_field(klass, [&](const Field&) { ++count; });
    out.put(count);
    for_each_instance_field(
        klass, [&](const Field& field) { out.put(file_.name(field.name()), HprofFile::type_code(field.kind)); });
    if (klass.arena == &vm_.boot_loader.arena) out.put(Entry::permanent_class, id_of(&klass));
  }

  void dump_object(Object* object) {
    const Class& klass = object->klass();
    if (klass.is_array()) return dump_array(object, klass.component->kind);
    if (&klass == vm_.known.class_ && serials_.contains(&vm_.class_of(object))) return;
    Bytes& out = file_.heap();
    out.put(Entry::instance, object, no_trace, id_of(&klass), instance_bytes(klass));
    for (const Class* level = &klass; level != nullptr; level = level->super) {
      for_each_instance_field(*level,
                              [&](const Field& field) { out.put_value(field.kind, load_field(object, field)); });
    }
  }

  // A record's length has 32 bits, so the largest arrays are cut short.
  void dump_array(Object* array, Kind kind) {
    const U4 length = std::min<U4>(array->length(), (UINT32_MAX - 16 * MiB) / HprofFile::value_size(kind));
    if (kind == Kind::reference) {
      file_.heap().put(Entry::reference_array, array, no_trace, length, id_of(&array->klass()));
    } else {
      file_.heap().put(Entry::primitive_array, array, no_trace, length, HprofFile::type_code(kind));
    }
    file_.end_with_elements(array, kind, length);
  }

  Vm& vm_;
  HprofFile& file_;
  std::unordered_map<const Class*, U4> serials_;
  std::uint64_t frames_ = 0;
};

}  // namespace

void dump_heap(Thread& self, const std::filesystem::path& path) {
  HprofFile file{path};
  while_paused(self, [&] { HeapDumper{self.vm, file}.dump(); });
  file.finish();
}

void dump_exhausted_heap(Thread& self) {
  static std::atomic_flag has_dumped;
  if (has_dumped.test_and_set()) return;
  try {
    std::filesystem::path path = self.vm.options.heap_dump_path;
    if (std::filesystem::is_directory(path)) path /= fmt::format("java_pid{}.hprof", getpid());
    dump_heap(self, path);
    fmt::print(stderr, "Out of memory: the heap was dumped to {}\n", path.string());
  } catch (const std::system_error& failure) {
    fmt::print(stderr, "Out of memory, and the heap was not dumped: {}\n", failure.what());
  }
}

}  // namespace insula::vm
