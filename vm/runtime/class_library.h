#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/loader.h"
#include "runtime/handle.h"

namespace insula::vm {

// The classes and fields that the runtime uses on its fast paths. The class library fills them in, by name, as it
// boots.
struct Known {
  Class* object = nullptr;
  Class* class_ = nullptr;
  Class* string = nullptr;
  Class* throwable = nullptr;
  Class* cloneable = nullptr;
  Class* serializable = nullptr;
  Class* class_loader = nullptr;
  Class* magic_accessor = nullptr;  // its subclasses skip verification and access checks
  std::array<Class*, primitive_kinds> primitives{};
  std::array<Class*, primitive_kinds> boxes{};

  JavaField<ClassId> mirror_class;
  JavaField<Handle> string_value;
  JavaField<bool> string_is_utf16;
  JavaField<Handle> throwable_message;
  JavaField<Handle> throwable_cause;
  JavaField<std::int32_t> thread_status;
  JavaField<bool> thread_interrupted;
  JavaField<Handle> call_site_target;
  JavaField<Handle> handle_form;     // MethodHandle to LambdaForm
  JavaField<Handle> form_entry;      // LambdaForm to MemberName
  JavaField<Method*> member_method;  // MemberName to the method that it has resolved to

  Handle out_of_memory;  // thrown when there is no room for a new one

  Class& primitive(Kind kind) const { return *primitives[static_cast<int>(kind)]; }
};

// What the runtime needs from the JDK's Java code and its layout, which change from one JDK to the next.
class ClassLibrary {
 public:
  struct BootClass {
    std::vector<std::uint8_t> bytes;
    std::string_view source;
  };

  struct Linkage {
    Method& target;
    Handle appendix;
  };

  // --- Classes ---

  virtual std::optional<BootClass> read_boot_class(std::string_view name) = 0;
  // Fields of the VM's own, to add to a class of the boot loader.
  virtual std::span<const FieldInfo> injected_fields(std::string_view class_name) = 0;
  // Applies what the JDK's annotations, and our knowledge of its classes, say of one whose fields are laid out.
  virtual void annotate(Class& klass) = 0;
  virtual void create_mirror(Thread& self, Class& klass, Handle protection_domain, Handle class_data) = 0;
  // Makes the loader's object keep the class.
  virtual void register_class(Thread& self, Class& klass) = 0;
  // Asks the loader's Java code, and gives the mirror that it returns.
  virtual Handle load_class(Thread& self, Loader& loader, std::string_view name) = 0;
  // The VM's half of a java.lang.ClassLoader, made on first use. Null stands for the boot loader.
  virtual Loader& loader_of(Thread& self, Handle loader) = 0;

  // --- Methods ---

  // Gives a native method its invoker, or throws UnsatisfiedLinkError.
  virtual void bind_native(Thread& self, Method& method) = 0;

  virtual Handle method_type(Thread& self, Class& from, std::string_view descriptor) = 0;
  // These three take the index of a constant of `from`. A dynamic constant comes boxed.
  virtual Handle method_handle(Thread& self, Class& from, unsigned index) = 0;
  virtual Handle dynamic_constant(Thread& self, Class& from, unsigned index) = 0;
  virtual Linkage link_call_site(Thread& self, Class& from, unsigned index) = 0;
  virtual Linkage link_polymorphic_call(Thread& self, Class& from, Class& holder, NameAndType method) = 0;

  // --- Reflection: java.lang.reflect's Method or Constructor, and Field ---

  virtual Handle reflect(Thread& self, Method& method) = 0;
  virtual Handle reflect(Thread& self, Field& field) = 0;
  virtual Method& reflected_method(Thread& self, Handle executable) = 0;
  virtual Field& reflected_field(Thread& self, Handle field) = 0;

  // --- Collection ---

  virtual void register_finalizer(Thread& self, Handle object) = 0;
  // The world is still stopped.
  virtual void after_collection() = 0;

 protected:
  ~ClassLibrary() = default;
};

}  // namespace insula::vm
