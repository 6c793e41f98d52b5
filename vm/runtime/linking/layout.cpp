#include "runtime/linking/layout.h"

#include <algorithm>

#include "model/arena.h"
#include "runtime/linking/itable_index.h"

namespace insula::vm {
namespace {

// Takes the widest field that is aligned where the last one ended, so narrow fields fill what the superclass left.
std::uint32_t place_instance_fields(std::vector<Field*> fields, std::uint32_t offset) {
  std::ranges::stable_sort(fields, std::greater{},
                           [](const Field* field) { return std::pair{size_of(field->kind), field->kind}; });
  for (auto rest = fields.begin(); rest != fields.end();) {
    const auto next =
        std::find_if(rest, fields.end(), [&](const Field* field) { return offset % size_of(field->kind) == 0; });
    if (next == fields.end()) {
      ++offset;
      continue;
    }
    (*next)->offset = offset;
    offset += size_of((*next)->kind);
    std::rotate(rest++, next, next + 1);
  }
  return offset;
}

bool is_virtual(const Method& method) {
  return !method.flags.is_static() && !method.flags.is_private() && !method.info->is_constructor();
}

// Whether a method of any package takes over the vtable entry: one that has held it was public or protected. Otherwise
// all that have held it are of one package (JVMS 5.4.5).
bool is_open_entry(Class* klass, std::uint32_t index) {
  for (; klass != nullptr && index < klass->vtable_length; klass = klass->super) {
    if (!klass->vtable()[index]->flags.is_package_private()) return true;
  }
  return false;
}

}  // namespace

void lay_out_fields(Class& klass, std::span<const FieldInfo> injected) {
  const std::vector<FieldInfo>& declared = klass.image->fields;
  klass.fields = klass.arena->make_array<Field>(declared.size() + injected.size());
  std::vector<Field*> instance_fields;
  StaticCounts statics;
  for (std::size_t i = 0; i < klass.fields.size(); ++i) {
    const FieldInfo& info = i < declared.size() ? declared[i] : injected[i - declared.size()];
    Field& field =
        klass.fields[i] = {.holder = &klass, .info = &info, .flags = info.flags, .kind = kind_of(info.descriptor)};
    if (!info.flags.is_static()) {
      instance_fields.push_back(&field);
    } else if (field.kind == Kind::reference) {
      field.offset = Object::elements_offset + sizeof(Ref) * statics.references++;
    } else {
      field.offset = Object::elements_offset + sizeof(std::int64_t) * statics.primitives++;
    }
  }
  klass.fields_end = place_instance_fields(std::move(instance_fields),
                                           klass.super != nullptr ? klass.super->fields_end : Object::header_size);
  klass.instance_size = align_up(klass.fields_end, object_alignment);
}

void list_references(Class& klass) {
  std::vector<std::uint32_t> offsets;
  for (const Class* holder = &klass; holder != nullptr; holder = holder->super) {
    for (const Field& field : holder->fields) {
      if (field.kind == Kind::reference && !field.flags.is_static()) offsets.push_back(field.offset);
    }
  }
  if (klass.layout >= Shape::Layout::soft_reference) std::erase(offsets, klass.special_offset);
  std::ranges::sort(offsets);

  std::vector<ReferenceRun> runs;
  for (const std::uint32_t offset : offsets) {
    if (runs.empty() || runs.back().offset + runs.back().count * sizeof(Ref) != offset) runs.push_back({offset, 0});
    ++runs.back().count;
  }
  klass.references = klass.arena->copy(runs);
}

StaticCounts count_statics(const Class& klass) {
  StaticCounts counts;
  for (const Field& field : klass.fields) {
    if (field.flags.is_static()) ++(field.kind == Kind::reference ? counts.references : counts.primitives);
  }
  return counts;
}

// Methods that a class only inherits from interfaces need no entry: they resolve to the interface's, and go by itable.
Vtable build_vtable(const ClassImage& image, std::span<Method> methods, Class* super, const Package& package) {
  const std::span<Method*> inherited =
      super != nullptr ? std::span{super->vtable(), super->vtable_length} : std::span<Method*>{};
  Vtable vtable{.methods = {inherited.begin(), inherited.end()}};
  std::uint32_t interface_methods = 0;
  for (Method& method : methods) {
    if (!is_virtual(method)) continue;
    std::optional<std::uint32_t> index;
    for (std::uint32_t i = 0; i < inherited.size(); ++i) {
      if (!inherited[i]->info->matches({method.name(), method.descriptor()}, method.info->hash)) continue;
      const bool is_open = is_open_entry(super, i);
      if (!is_open && inherited[i]->holder->package != &package) continue;
      if (inherited[i]->flags.is_final()) vtable.overridden_final = inherited[i];
      if (!image.flags.is_interface()) vtable.methods[i] = &method;
      if (!is_open || !method.flags.is_package_private()) index = i;  // else it needs one that only its package takes
    }
    if (image.flags.is_interface()) {
      method.dispatch = Dispatch::itable;
      method.table_index = interface_methods++;
      continue;
    }
    if (image.flags.is_final()) continue;
    // A final method has an entry too, so that an attempt to override it is found above.
    method.dispatch = method.flags.is_final() ? Dispatch::direct : Dispatch::vtable;
    method.table_index = index.value_or(vtable.methods.size());
    if (!index) vtable.methods.push_back(&method);
  }
  return vtable;
}

void build_itable(Class& klass) {
  std::vector<InterfaceTable> tables;
  const auto add = [&](Class* interface) {
    if (std::ranges::find(tables, interface, &InterfaceTable::interface) == tables.end()) tables.push_back({interface});
  };
  const auto add_those_of = [&](const Class& supertype) {
    for (const InterfaceTable& table : supertype.itable) add(table.interface);
  };
  // The nearest first, as the likeliest to be searched for.
  for (Class* interface : klass.interfaces) add(interface);
  for (const Class* interface : klass.interfaces) add_those_of(*interface);
  if (klass.super != nullptr) add_those_of(*klass.super);

  if (!klass.flags.is_abstract()) {
    for (InterfaceTable& table : tables) {
      const std::size_t count = std::ranges::count(table.interface->methods, Dispatch::itable, &Method::dispatch);
      table.methods = klass.arena->make_array<std::atomic<Method*>>(count).data();
    }
  }
  auto* index = static_cast<ItableIndex*>(
      klass.arena->allocate(sizeof(ItableIndex) + (tables.size() + 1) * sizeof(InterfaceTable)));
  const auto before = [](std::size_t table) {
    return static_cast<std::int8_t>(std::min<std::size_t>(table, INT8_MAX) - 1);
  };
  index->skipped.fill(before(tables.size()));
  for (std::size_t i = tables.size(); i-- > 0;)
    index->skipped[ItableIndex::hash(tables[i].interface->id())] = before(i);
  klass.itable = {reinterpret_cast<InterfaceTable*>(index + 1), tables.size()};
  std::ranges::copy(tables, klass.itable.begin());
}

void build_display(Class& klass, const Class* parent) {
  if (parent != nullptr) {
    klass.display = parent->display;
    klass.depth = std::min<std::uint8_t>(parent->depth + 1, Class::display_size);
  }
  klass.in_display = klass.depth < Class::display_size && !klass.element_class().is_interface();
  if (klass.in_display) klass.display[klass.depth] = klass.id();
}

}  // namespace insula::vm
