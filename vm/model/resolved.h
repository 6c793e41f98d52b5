// What a class's constants have resolved to: one word for each constant that can, zero until then. The image
// is shared, so nothing is ever written into the bytecode.
#pragma once

#include <atomic>
#include <cstdint>

#include "model/members.h"

namespace insula::vm {

// An invokedynamic instruction or a signature-polymorphic call, linked: call `target` with the site's arguments and
// then, unless it is null, the appendix.
struct LinkedCall {
  Method* target = nullptr;
  Ref appendix = Ref::null;
  std::uint8_t argument_slots = 0;            // that the site pops
  const std::uint8_t* instruction = nullptr;  // each invokedynamic links apart, though they share a constant
  LinkedCall* next = nullptr;
};

// A string, method type, method handle or dynamic constant. Only a dynamic one can be null or primitive.
struct LoadedConstant {
  Ref object = Ref::null;
  Kind kind = Kind::reference;
  Slot primitive{};

  Slot value() const { return kind == Kind::reference ? Slot::of(object) : primitive; }
};

struct ThrowableCopy {
  Class* klass = nullptr;  // of the boot loader, as any other may be unloaded first
  std::string_view message;
};

// A resolution that failed with a LinkageError fails the same way from then on (JVMS 5.4.3). The error itself is not
// kept, as its stack trace would keep other loaders' classes.
struct FailedResolution {
  std::uint16_t index = 0;
  const std::uint8_t* instruction = nullptr;  // for invokedynamic
  ThrowableCopy error;
  ThrowableCopy cause;  // with no class if there was none
  FailedResolution* next = nullptr;
};

// One constant can serve several instructions, each with linkage checks of its own. So the word is a pointer whose low
// bits say for which uses the checks have passed; any other use takes the slow path.
enum class Use : std::uint8_t {
  // A Class*.
  type = 1,
  instantiate = 2,  // and the class is initialized
  // A Field*. A static one is not scoped, and its class is initialized; a putstatic to a final field always takes the
  // slow path.
  get_field = 1,
  put_field = 2,
  static_field = 4,
  // A Method*.
  invoke_virtual = 1,  // or invokeinterface
  invoke_special = 2,  // and the resolved method is the one to run
  invoke_static = 4,   // and its class is initialized
  // A LoadedConstant*.
  load = 1,
};

class Resolved {
 public:
  static constexpr std::uintptr_t use_bits = 0b111;

  // Null unless the entry is ready for `use`.
  template <class T>
  T* get(Use use) const {
    const std::uintptr_t word = word_.load(std::memory_order_acquire);
    return (word & static_cast<std::uintptr_t>(use)) != 0 ? pointer<T>(word) : nullptr;
  }

  // The class, field or method that the constant names, whatever its uses; null if it is unresolved.
  template <class T>
  T* target() const {
    const std::uintptr_t word = word_.load(std::memory_order_acquire);
    return (word & linked_bit) == 0 ? pointer<T>(word) : nullptr;
  }

  // For invokedynamic, the first of a list.
  LinkedCall* linked_call() const {
    const std::uintptr_t word = word_.load(std::memory_order_acquire);
    return (word & linked_bit) != 0 ? pointer<LinkedCall>(word) : nullptr;
  }

  // Sets the target unless another thread was first, and returns the one that stands.
  template <class T>
  T& publish(T& target) {
    std::uintptr_t word = 0;
    return word_.compare_exchange_strong(word, reinterpret_cast<std::uintptr_t>(&target)) ? target : *pointer<T>(word);
  }

  void allow(Use use) { word_.fetch_or(static_cast<std::uintptr_t>(use)); }

  // Adds `call` unless its instruction is linked already, and returns the one that stands.
  LinkedCall& publish_call(LinkedCall& call) {
    std::uintptr_t word = word_.load();
    do {
      call.next = pointer<LinkedCall>(word);
      if (LinkedCall* winner = find_call(call.next, call.instruction)) return *winner;
    } while (!word_.compare_exchange_weak(word, reinterpret_cast<std::uintptr_t>(&call) | linked_bit));
    return call;
  }

  static LinkedCall* find_call(LinkedCall* list, const std::uint8_t* instruction) {
    while (list != nullptr && list->instruction != instruction) list = list->next;
    return list;
  }

 private:
  static constexpr std::uintptr_t linked_bit = std::uintptr_t{1} << 63;

  template <class T>
  static T* pointer(std::uintptr_t word) {
    return reinterpret_cast<T*>(word & ~(use_bits | linked_bit));
  }

  std::atomic<std::uintptr_t> word_{};
};

// Most constants are texts and their pairs, so the image gives the others entries of their own.
class ResolvedTable {
 public:
  ResolvedTable() = default;
  ResolvedTable(Resolved* entries, const ClassImage& image)
      : entries_(entries), entry_of_(image.resolved_entries.data()) {}

  Resolved& operator[](unsigned constant) const { return entries_[entry_of_[constant]]; }

 private:
  Resolved* entries_ = nullptr;
  const std::uint16_t* entry_of_ = nullptr;
};

}  // namespace insula::vm
