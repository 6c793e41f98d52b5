#include "jni/entry.h"
#include "runtime/tenancy.h"

namespace insula::vm::jni {
namespace {

Slot read_field(Thread&, Handle object, Field& field) noexcept { return load_field(object.raw(), field); }

void write_field(Thread&, Handle object, Field& field, Slot value) noexcept { store_field(object.raw(), field, value); }

Slot read_static(Thread& self, jclass, Field& field) { return load_field(statics_for(self, field), field); }

void write_static(Thread& self, jclass, Field& field, Slot value) { store_static(self, field, value); }

}  // namespace

void add_field_functions(Table& table) {
#define ADD_ACCESSORS(Name, type)                    \
  table.Get##Name##Field = entry<read_field>;        \
  table.Set##Name##Field = entry<write_field>;       \
  table.GetStatic##Name##Field = entry<read_static>; \
  table.SetStatic##Name##Field = entry<write_static>;
  INSULA_JNI_PRIMITIVES(ADD_ACCESSORS)
  ADD_ACCESSORS(Object, jobject)
#undef ADD_ACCESSORS
}

}  // namespace insula::vm::jni
