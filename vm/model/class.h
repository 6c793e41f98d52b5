#pragma once

#include <array>
#include <atomic>
#include <span>
#include <string>
#include <string_view>

#include "classfile/class_image.h"
#include "model/members.h"
#include "model/object.h"
#include "model/resolved.h"

namespace insula::vm {

class Loader;
struct Package;

// JVMS 5.5.
enum class ClassState : std::uint8_t { loaded, linked, initializing, initialized, failed };

// What later uses of a class are told of its failed initialization. Not the error itself, which would keep the classes
// on its stack.
struct InitializationFailure {
  std::string_view message;
  Ref stack_trace = Ref::null;  // a StackTraceElement[], unless there was no room for one
};

// The methods of a class for one of its interfaces, by Method::table_index. Each is selected at its first call.
struct InterfaceTable {
  Class* interface;
  std::atomic<Method*>* methods;
};

// An image bound to a loader; or an array class or a primitive type, which have no image.
//
// The struct and the vtable after it are the class's shape, and their address is its id. What they point at, the body,
// lives in the arena.
struct Class : Shape, Immovable {
  // Classes down to this depth are found in a subclass's display in one step.
  static constexpr std::uint8_t display_size = 10;

  // display[d] is the ancestor at depth d. An array's ancestors mirror its component's: String[], Object[], Object.
  std::array<ClassId, display_size> display{};
  std::uint8_t depth = 0;
  bool in_display = false;  // false for interfaces, arrays of them, and very deep classes
  std::atomic<ClassState> state{};
  Kind kind = Kind::reference;
  AccessFlags flags;
  bool is_hidden = false;
  bool has_finalizer = false;

  // Roots of the arena. Statics live in the heap, so that they need no barrier of their own and Unsafe has a base.
  Ref mirror = Ref::null;
  Ref static_references = Ref::null;  // an Object[], or null
  Ref static_primitives = Ref::null;  // a long[], or null

  std::uint32_t vtable_length = 0;
  std::uint32_t fields_end = 0;      // where a subclass's fields may start
  ResolvedTable resolved;            // by constant index, once linked
  std::span<InterfaceTable> itable;  // every interface that the class implements or extends
  Class* component = nullptr;        // of an array
  std::atomic<Class*> array_class{};
  std::atomic<ClassId> concrete_subtype{};  // kept by the compilers

  std::string_view name;  // "p/A", "[Lp/A;", "int"; a hidden class's ends in "+0x" and its id
  Class* super = nullptr;
  std::span<Class*> interfaces;  // the direct ones
  Loader* loader = nullptr;
  Package* package = nullptr;
  const ClassImage* image = nullptr;
  std::span<Field> fields;    // in the image's order, then those that the VM injects
  std::span<Method> methods;  // in the image's order
  std::atomic<Class*> nest_host{};
  std::atomic<FailedResolution*> failed_resolutions{};
  InitializationFailure* initialization_failure = nullptr;
  Thread* initializer = nullptr;  // while initializing
  std::string_view source;        // the jar or folder that it came from, if known

  Method** vtable() { return reinterpret_cast<Method**>(this + 1); }

  bool is_interface() const { return flags.is_interface(); }
  bool is_primitive() const { return kind != Kind::reference; }
  bool is_initialized() const { return state.load(std::memory_order_acquire) == ClassState::initialized; }
  const ConstantPool& constants() const { return image->constants; }

  // The array that holds a static field of `field_kind`.
  Object* statics(Kind field_kind) const {
    return decode(field_kind == Kind::reference ? static_references : static_primitives);
  }

  // Whether a value of this type can be assigned to `other` (JVMS 6.5, checkcast).
  bool is_subtype_of(const Class& other) const {
    return other.in_display ? display[other.depth] == other.id() : search_supertypes(other);
  }
  bool search_supertypes(const Class& other) const;

  const InterfaceTable* table_for(const Class& interface) const {
    for (const InterfaceTable& table : itable) {
      if (table.interface == &interface) return &table;
    }
    return nullptr;
  }

  // The innermost component of an array; the class itself otherwise.
  Class& element_class();

  Field* declared_field(NameAndType field) const;
  Method* declared_method(NameAndType method) const;

  // As Class.getName gives it: "p.A", "[Lp.A;".
  std::string external_name() const;
  // "Lp/A;", "[Lp/A;", "I".
  std::string descriptor() const;
};

inline Class* class_with_id(ClassId id) { return reinterpret_cast<Class*>(static_cast<std::uintptr_t>(id)); }

}  // namespace insula::vm
