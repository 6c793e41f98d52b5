#include "jdk/native_method.h"
#include "runtime/allocation.h"
#include "runtime/fields.h"
#include "runtime/linking/access.h"
#include "runtime/linking/loading.h"

namespace insula::vm {
namespace class_loader_natives {

// MethodHandleNatives.Constants
enum DefinitionFlags : std::uint8_t { nestmate = 1, hidden = 2, strong = 4, vm_annotations = 8 };

std::string internal_name(Thread& self, Handle name) { return name ? slashed(text_of(self, name)) : ""; }

std::vector<std::uint8_t> slice(Thread& self, Handle array, std::int32_t offset, std::int32_t length) {
  const ByteSpan bytes = require_non_null(self, array).elements<std::uint8_t>();
  if (offset < 0 || length < 0 || std::int64_t{offset} + length > std::ssize(bytes)) {
    raise(self, error::array_index, "Array region {}..{} out of bounds for length {}", offset,
          std::int64_t{offset} + length, bytes.size());
  }
  return {bytes.begin() + offset, bytes.begin() + offset + length};
}

Class& define(Thread& self, Handle loader, Handle name, std::vector<std::uint8_t> bytes, Handle domain, Handle source) {
  const std::string class_name = internal_name(self, name);
  const std::string location = source ? text_of(self, source) : "";
  return define_class(self, self.vm.library->loader_of(self, loader),
                      {.bytes = std::move(bytes), .name = class_name, .source = location, .protection_domain = domain});
}

Class& define_from_array(Thread& self, Handle loader, Handle name, Handle array, std::int32_t offset,
                         std::int32_t length, Handle domain, Handle source) {
  return define(self, loader, name, slice(self, array, offset, length), domain, source);
}

Class& define_from_buffer(Thread& self, Handle loader, Handle name, Handle buffer, std::int32_t offset,
                          std::int32_t length, Handle domain, Handle source) {
  const auto* first = get_field<const std::uint8_t*>(buffer, "address") + offset;
  return define(self, loader, name, {first, first + length}, domain, source);
}

Class& define_for_lookup(Thread& self, Handle loader, Class& lookup, Handle name, Handle array, std::int32_t offset,
                         std::int32_t length, Handle domain, bool should_initialize, std::int32_t flags,
                         Handle class_data) {
  const std::string class_name = internal_name(self, name);
  Class& klass = define_class(self, self.vm.library->loader_of(self, loader),
                              {.bytes = slice(self, array, offset, length),
                               .name = class_name,
                               .source = lookup.source,
                               .protection_domain = domain,
                               .is_hidden = (flags & hidden) != 0,
                               .is_strong = (flags & hidden) == 0 || (flags & strong) != 0,
                               .trust_annotations = (flags & vm_annotations) != 0,
                               .nest_host = (flags & nestmate) != 0 ? &nest_host_of(self, lookup) : nullptr,
                               .class_data = class_data});
  link(self, klass);
  if (should_initialize) initialize(self, klass);
  return klass;
}

Class* find_bootstrap_class(Thread& self, Handle name) {
  return try_load_class(self, self.vm.boot_loader, internal_name(self, name));
}

Class* find_loaded_class(Thread& self, Handle loader, Handle name) {
  return self.vm.library->loader_of(self, loader).find_class(internal_name(self, name));
}

// Sets the directives' two parallel arrays for the rules about packages, or about classes.
void list_rules(Thread& self, Handle directives, bool about_packages, std::string_view names_field,
                std::string_view enabled_field) {
  std::vector<Handle> names;
  std::vector<std::uint8_t> enabled;
  for (const AssertionRule& rule : self.vm.options.assertion_rules) {
    if (rule.is_package != about_packages) continue;
    names.push_back(new_string(self, rule.name));
    enabled.push_back(rule.enabled ? 1 : 0);
  }
  const Handle flags = new_primitive_array(self, Kind::boolean, static_cast<std::int32_t>(enabled.size()));
  std::ranges::copy(enabled, flags.elements<std::uint8_t>().begin());
  set_field(directives, enabled_field, flags);
  set_field(directives, names_field, new_array_of(self, *self.vm.known.string, names));
}

Handle retrieve_directives(Thread& self) {
  Class& klass = boot_class(self, "java/lang/AssertionStatusDirectives");
  initialize(self, klass);
  const Handle directives = new_instance(self, klass);
  list_rules(self, directives, false, "classes", "classEnabled");
  list_rules(self, directives, true, "packages", "packageEnabled");
  set_field(directives, "deflt", self.vm.options.user_assertions);
  return directives;
}

constexpr NativeMethod table[] = {
    no_op("registerNatives", "()V"),
    native<define_for_lookup>(
        "defineClass0",
        "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;[BIILjava/security/ProtectionDomain;ZI"
        "Ljava/lang/Object;)Ljava/lang/Class;"),
    native<define_from_array>("defineClass1",
                              "(Ljava/lang/ClassLoader;Ljava/lang/String;[BIILjava/security/ProtectionDomain;"
                              "Ljava/lang/String;)Ljava/lang/Class;"),
    native<define_from_buffer>("defineClass2",
                               "(Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/nio/ByteBuffer;II"
                               "Ljava/security/ProtectionDomain;Ljava/lang/String;)Ljava/lang/Class;"),
    native<find_bootstrap_class>("findBootstrapClass", "(Ljava/lang/String;)Ljava/lang/Class;"),
    native<find_loaded_class>("findLoadedClass0", "(Ljava/lang/String;)Ljava/lang/Class;"),
    native<retrieve_directives>("retrieveDirectives", "()Ljava/lang/AssertionStatusDirectives;"),
};

}  // namespace class_loader_natives

extern const NativeClass java_lang_ClassLoader{"java/lang/ClassLoader", class_loader_natives::table};

}  // namespace insula::vm
