#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "jdk/installation.h"
#include "runtime/vm.h"

namespace insula::vm {

// OpenJDK 17's class library, as the runtime needs it.
class Jdk final : public ClassLibrary, Immovable {
 public:
  explicit Jdk(Vm& vm) : vm_(vm) {}

  static Jdk& of(const Thread& self) { return static_cast<Jdk&>(*self.vm.library); }

  // classes.cpp
  std::optional<BootClass> read_boot_class(std::string_view name) override;
  void create_mirror(Thread& self, Class& klass, Handle protection_domain, Handle class_data) override;
  void register_class(Thread& self, Class& klass) override;
  Handle load_class(Thread& self, Loader& loader, std::string_view name) override;
  Loader& loader_of(Thread& self, Handle loader) override;
  // Gives the mirrors that are older than java.base their module.
  void on_base_module_defined(Thread& self);

  // class_traits.cpp
  std::span<const FieldInfo> injected_fields(std::string_view class_name) override;
  void annotate(Class& klass) override;

  // native_table.cpp
  void bind_native(Thread& self, Method& method) override;

  // linkage.cpp
  Handle method_type(Thread& self, Class& from, std::string_view descriptor) override;
  Handle method_handle(Thread& self, Class& from, unsigned index) override;
  Handle dynamic_constant(Thread& self, Class& from, unsigned index) override;
  Linkage link_call_site(Thread& self, Class& from, unsigned index) override;
  Linkage link_polymorphic_call(Thread& self, Class& from, Class& holder, NameAndType method) override;

  // jdk.cpp
  Handle reflect(Thread& self, Method& method) override;
  Handle reflect(Thread& self, Field& field) override;
  Method& reflected_method(Thread& self, Handle executable) override;
  Field& reflected_field(Thread& self, Handle field) override;
  void register_finalizer(Thread& self, Handle object) override;
  void after_collection() override;

  const Installation installation;
  Handle system_group;
  Handle main_group;
  std::atomic<Thread*> reference_handler{};

 private:
  Vm& vm_;
  bool has_base_module_ = false;
  std::mutex mutex_;  // guards what follows, and the making of a Loader
  std::vector<Class*> classes_without_module_;
};

// Gives the methods of `klass` that the VM's own table lists their invokers, whether or not Java declares them native.
void install_own_natives(Class& klass);

// The VM's half of a java.lang.ClassLoader, if it has one yet.
Loader* existing_loader_of(Handle loader);

}  // namespace insula::vm
