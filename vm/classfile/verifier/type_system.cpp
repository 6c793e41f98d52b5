#include "classfile/verifier/type_system.h"

#include <algorithm>

namespace insula::vm {
namespace {

// The steps charged for an entry in a table, which keeps the tables' memory in proportion to the limit.
constexpr std::size_t steps_per_entry = 32;

}  // namespace

TypeSystem::TypeSystem(const ClassImage& image, Naming naming, std::vector<Assumption>& assumptions)
    : image_(image),
      assumptions_(assumptions),
      steps_left_(verifier_limits::steps + verifier_limits::steps_per_byte * image.bytes.size()),
      names_(primitive_kinds),
      name_numbers_(image.constants.size() / 4),
      memos_(image.constants.size()),
      object_(named("java/lang/Object")),
      super_class_(named(image.super_name)),
      this_class_(named(naming == Naming::hidden ? hidden_self : image.name)) {
  memos_[image.this_class].type = this_class_;
}

void TypeSystem::begin_method(std::uint16_t index) {
  method_ = index;
  bci_.reset();
  stored_slots_ = 0;
  sets_.clear();
  set_numbers_.clear();
}

void TypeSystem::store(std::size_t slots) {
  spend(slots);
  stored_slots_ += slots;
  if (stored_slots_ > verifier_limits::stored_slots) refuse("The method has too many large frames to verify");
}

Type TypeSystem::named(std::string_view class_name) {
  const auto [entry, is_new] = name_numbers_.try_emplace(class_name, names_.size());
  if (is_new) {
    if (names_.size() > Type::max_payload) refuse("The class names too many types to verify");
    names_.push_back(class_name);
  }
  return {Type::Sort::named, entry->second};
}

Type TypeSystem::of_descriptor(std::string_view descriptor) {
  spend(descriptor.size() / 8);
  const unsigned dimensions = descriptor.find_first_not_of('[');
  const std::string_view element = descriptor.substr(dimensions);
  if (element.front() == 'L') return named(class_name_of(element)).with_dimensions(dimensions);
  return dimensions == 0 ? Type::of_letter(element.front())
                         : Type::array_of(kind_of(element)).with_dimensions(dimensions);
}

Type TypeSystem::of_class_constant(std::uint16_t index) {
  Type& type = memos_[index].type;
  if (type == Type{}) {
    const std::string_view name = image_.constants.class_name(index);
    spend(name.size() / 8);
    type = name.front() == '[' ? of_descriptor(name) : named(name);
  }
  return type;
}

Type TypeSystem::caught_by(const ExceptionHandler& handler) {
  return handler.catch_type == 0 ? throwable() : of_class_constant(handler.catch_type);
}

TypeSystem::Signature TypeSystem::of_member(std::uint16_t index) {
  Memo& memo = memos_[image_.constants.member_name_and_type(index)];
  if (!memo.is_known) {
    std::string_view descriptor = image_.constants.member(index).descriptor;
    memo.first = parameters_.size();
    if (descriptor.front() == '(') {
      spend(descriptor.size());
      for (const std::string_view type : Parameters{descriptor}) parameters_.push_back(of_descriptor(type));
      descriptor = result_type(descriptor);
    }
    memo.count = parameters_.size() - memo.first;
    if (descriptor != "V") memo.type = of_descriptor(descriptor);
    memo.is_known = true;
  }
  return {std::span{parameters_}.subspan(memo.first, memo.count),
          memo.type == Type{} ? std::nullopt : std::optional{memo.type}};
}

std::string TypeSystem::describe(Type type) const {
  // In the order of Type::Sort.
  constexpr std::string_view sorts[] = {"no usable value",
                                        "int",
                                        "float",
                                        "long",
                                        "double",
                                        "half of a long or double",
                                        "a return address",
                                        "uninitialized this",
                                        "an uninitialized object",
                                        "null"};
  if (type.sort() < Type::Sort::named) return std::string{sorts[static_cast<int>(type.sort())]};
  std::string text;
  if (type.sort() == Type::Sort::either) {
    for (const Type alternative : *sets_[type.payload()]) text += (text.empty() ? "" : " or ") + describe(alternative);
    return text;
  }
  text = type.has_primitive_elements() ? vm::name_of(static_cast<Kind>(type.payload())) : dotted(name_of(type));
  for (unsigned i = 0; i < type.dimensions(); ++i) text += "[]";
  return text;
}

bool TypeSystem::assume_subtype(Type from, Type to) {
  if (to.sort() != Type::Sort::named || !from.is_initialized_reference()) return false;
  if (from == Type::Sort::null || to == object_) return true;
  return std::ranges::all_of(alternatives(from), [&](Type each) { return assume_named_subtype(each, to); });
}

bool TypeSystem::assume_named_subtype(Type from, Type to) {
  if (from == to) return true;
  if (from.dimensions() < to.dimensions() || to.has_primitive_elements()) return false;
  from = from.with_dimensions(from.dimensions() - to.dimensions());
  to = to.with_dimensions(0);
  if (from.is_array()) {
    if (to == object_ || name_of(to) == "java/lang/Cloneable" || name_of(to) == "java/io/Serializable") return true;
  } else if (from.has_primitive_elements()) {
    return false;
  } else if (to == object_ || (from == this_class_ && to == super_class_)) {
    return true;
  }
  assume(from, to, 0);
  return true;
}

void TypeSystem::assume_accessible(std::uint16_t member, Type receiver) {
  if (receiver == this_class_ || receiver == Type::Sort::null || receiver == memos_[member].receiver) return;
  if (receiver.sort() == Type::Sort::named) memos_[member].receiver = receiver;

  // Most holders can be seen to be no superclass, and Object has just two protected members.
  const Type holder = of_class_constant(image_.constants.member_class(member));
  const std::string_view name = image_.constants.member(member).name;
  if (holder == object_ ? name != "clone" && name != "finalize"
                        : holder == this_class_ || holder.is_array() || super_class_ == object_) {
    return;
  }
  for (const Type each : alternatives(receiver)) {
    const bool clones_array = each.is_array() && holder == object_ && name == "clone";  // which is public in arrays
    if (each != this_class_ && !clones_array) assume(each, {}, member);
  }
}

void TypeSystem::assume(Type from, Type to, std::uint16_t member) {
  const std::uint64_t subject = member != 0 ? Type{Type::Sort::top, member}.bits() : to.bits();
  if (!assumed_.insert(subject << 32 | from.bits()).second) return;
  spend(steps_per_entry);
  assumptions_.push_back({from.is_array() ? "" : name_of(from), name_of(to), member, method_, bci_.value_or(Bci{0})});
}

std::span<const Type> TypeSystem::alternatives(const Type& type) {
  if (type.sort() != Type::Sort::either) return {&type, 1};
  spend(sets_[type.payload()]->size());
  return *sets_[type.payload()];
}

Type TypeSystem::merge(Type one, Type other) {
  if (one == other) return one;
  if (!one.is_initialized_reference() || !other.is_initialized_reference()) return {};
  if (one == Type::Sort::null || other == object_) return other;
  if (other == Type::Sort::null || one == object_) return one;

  std::vector<Type> set;
  std::ranges::set_union(alternatives(one), alternatives(other), std::back_inserter(set));
  spend(steps_per_entry);
  const auto [entry, is_new] = set_numbers_.try_emplace(std::move(set), sets_.size());
  if (is_new) {
    static_assert(verifier_limits::stored_slots / steps_per_entry <= Type::max_payload);
    store(steps_per_entry + entry->first.size());
    sets_.push_back(&entry->first);
  }
  return {Type::Sort::either, entry->second};
}

}  // namespace insula::vm
