// Finding and defining classes, the ids of their members, and RegisterNatives.
#include "jni/entry.h"
#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/lookup.h"

namespace insula::vm {

Handle new_blank_instance(Thread& self, Class& klass) {
  if (klass.image == nullptr || klass.is_interface() || klass.flags.is_abstract()) {
    raise(self, ThrowableName{"java/lang/InstantiationException"}, klass.external_name());
  }
  if (&klass == self.vm.known.class_) {
    raise(self, ThrowableName{"java/lang/IllegalAccessException"}, klass.external_name());
  }
  initialize(self, klass);
  return new_instance(self, klass);
}

namespace jni {
namespace {

// The loader of the native method that is running; in JNI_OnLoad, of the class that loads the library; with neither,
// the system class loader.
Loader& context_loader(Thread& self) {
  Class* context = nullptr;
  walk_stack(self, [&](const Activation& top) {
    context = top.method.holder;
    return false;
  });
  if (context == nullptr) {
    const Class* class_loader = self.vm.known.class_loader;
    if (class_loader == nullptr || !class_loader->is_initialized()) return self.vm.boot_loader;
    return self.vm.library->loader_of(self, self.handle(get_static(*class_loader, "scl").as<Ref>()));
  }
  if (context->loader->is_boot && context->name == "jdk/internal/loader/NativeLibraries") {
    const auto loading = call_static<Handle>(self, *context, {"getFromClass", "()Ljava/lang/Class;"});
    return loading ? *self.vm.class_of(loading).loader : self.vm.boot_loader;
  }
  return *context->loader;
}

Class* find_class(Thread& self, const char* text) {
  if (text == nullptr) raise(self, error::no_class_def, "No class name given");
  std::string_view name = text;
  const bool is_descriptor = is_field_descriptor(name);
  if (is_descriptor) name = class_name_of(name);  // libraries do pass "Lp/A;"
  if (!is_descriptor && !is_class_name(name)) raise(self, error::no_class_def, name);
  Class& klass = load_class(self, context_loader(self), name);
  initialize(self, klass);
  return &klass;
}

Class* define_from_bytes(Thread& self, const char* name, Handle loader, const jbyte* bytes, jsize length) {
  return &define_class(self, self.vm.library->loader_of(self, loader),
                       {.bytes = {bytes, bytes + std::max(length, 0)}, .name = name != nullptr ? name : ""});
}

Class* superclass_of(Thread& self, Class& klass) noexcept {
  if (klass.is_array()) return self.vm.known.object;
  return klass.is_interface() ? nullptr : klass.super;
}

bool is_assignable(Thread&, Class& from, Class& to) noexcept { return &from == &to || from.is_subtype_of(to); }

Class* class_of_object(Thread&, Handle object) noexcept { return object ? &object.klass() : nullptr; }

bool is_instance_or_null(Thread&, Handle object, Class& type) noexcept {
  return !object || object.is_instance_of(type);
}

Handle module_of(Thread& self, Class& klass) { return get_field(self, self.mirror(klass), "module"); }

template <bool is_static>
Method* method_id(Thread& self, Class& klass, const char* name, const char* descriptor) {
  const NameAndType wanted{name != nullptr ? name : "<init>", descriptor};
  initialize(self, klass);
  Method* method = wanted.name.starts_with('<') ? klass.declared_method(wanted) : lookup_method(klass, wanted);
  if (method == nullptr || method->flags.is_static() != is_static) {
    raise(self, error::no_such_method, "{}{}.{}{}", is_static ? "static " : "", klass.external_name(), wanted.name,
          descriptor);
  }
  return method;
}

template <bool is_static>
Field* field_id(Thread& self, Class& klass, const char* name, const char* descriptor) {
  initialize(self, klass);
  // A field of the other kind hides nothing.
  for (const Class* start = &klass; start != nullptr; start = start->super) {
    Field* field = lookup_field(*start, {name, descriptor});
    if (field == nullptr) break;
    if (field->flags.is_static() == is_static) return field;
  }
  raise(self, error::no_such_field, "{}.{} {}", klass.external_name(), name, descriptor);
}

Method* from_reflected_method(Thread& self, Handle executable) {
  Method& method = self.vm.library->reflected_method(self, executable);
  initialize(self, *method.holder);
  return &method;
}

Field* from_reflected_field(Thread& self, Handle reflected) {
  Field& field = self.vm.library->reflected_field(self, reflected);
  initialize(self, *field.holder);
  return &field;
}

template <class Member>
Handle to_reflected(Thread& self, jclass, Member& member, jboolean) {
  return self.vm.library->reflect(self, member);
}

jint register_natives(Thread& self, Class& klass, const JNINativeMethod* natives, jint count) {
  return status_of([&] {
    link(self, klass);
    for (const JNINativeMethod& native : std::span{natives, natives + std::max(count, 0)}) {
      Method* method = lookup_method(klass, {native.name, native.signature});
      if (method == nullptr || !method->flags.is_native()) {
        raise(self, error::no_such_method, "{}.{}{} {}", klass.external_name(), native.name, native.signature,
              method == nullptr ? "does not exist" : "is not declared as native");
      }
      bind(*method, native.fnPtr);
    }
  });
}

jint unregister_natives(Thread&, Class& klass) noexcept {
  for (Method& method : klass.methods) {
    if (method.native_binding != nullptr) bind(method, nullptr);
  }
  return JNI_OK;
}

}  // namespace

void add_class_functions(Table& table) {
  table.FindClass = entry<find_class>;
  table.DefineClass = entry<define_from_bytes>;
  table.GetSuperclass = entry<superclass_of>;
  table.IsAssignableFrom = entry<is_assignable>;
  table.GetObjectClass = entry<class_of_object>;
  table.IsInstanceOf = entry<is_instance_or_null>;
  table.GetModule = entry<module_of>;
  table.AllocObject = entry<new_blank_instance>;
  table.GetMethodID = entry<method_id<false>>;
  table.GetStaticMethodID = entry<method_id<true>>;
  table.GetFieldID = entry<field_id<false>>;
  table.GetStaticFieldID = entry<field_id<true>>;
  table.FromReflectedMethod = entry<from_reflected_method>;
  table.FromReflectedField = entry<from_reflected_field>;
  table.ToReflectedMethod = entry<to_reflected<Method>>;
  table.ToReflectedField = entry<to_reflected<Field>>;
  table.RegisterNatives = entry<register_natives>;
  table.UnregisterNatives = entry<unregister_natives>;
}

}  // namespace jni
}  // namespace insula::vm
