// The types that one class's code deals with, and how they relate.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "classfile/verifier/refusal.h"
#include "classfile/verifier/type.h"
#include "classfile/verifier/verdict.h"

namespace insula::vm {

class TypeSystem : Immovable {
 public:
  TypeSystem(const ClassImage& image, Naming naming, std::vector<Assumption>& assumptions);

  const ClassImage& image() const { return image_; }

  // Where the verifier is, for assumptions and errors.
  void begin_method(std::uint16_t index);
  void move_to(std::optional<Bci> bci) { bci_ = bci; }
  std::optional<Bci> bci() const { return bci_; }

  // These count against verifier_limits.
  void spend(std::size_t steps) {
    if (steps > steps_left_) refuse("The class is too complex to verify");
    steps_left_ -= steps;
  }
  void store(std::size_t slots);

  Type this_class() const { return this_class_; }
  Type super_class() const { return super_class_; }
  Type object() const { return object_; }
  Type named(std::string_view class_name);
  Type of_descriptor(std::string_view descriptor);
  Type of_class_constant(std::uint16_t index);
  // What a handler finds on its stack.
  Type caught_by(const ExceptionHandler& handler);
  Type throwable() { return named("java/lang/Throwable"); }

  struct Signature {
    std::span<const Type> parameters;  // valid until the next call
    std::optional<Type> value;         // a field's type, or a method's result
  };
  // Of a field, method or dynamic constant.
  Signature of_member(std::uint16_t index);

  // A reference type that is no array.
  std::string_view name_of(Type type) const { return names_[type.payload()]; }
  std::string describe(Type type) const;

  // False if it cannot be; true if it is, given the assumptions that this adds.
  bool assume_assignable(Type from, Type to) { return from == to || to == Type{} || assume_subtype(from, to); }
  // For the use of a field or method constant on `receiver`.
  void assume_accessible(std::uint16_t member, Type receiver);

  // The least type that both are assignable to.
  Type merge(Type one, Type other);

  // The types of an `either`; for any other, a view of `type` itself.
  std::span<const Type> alternatives(const Type& type);

 private:
  // What a constant has been found to mean.
  struct Memo {
    Type type;                // of a class; or a name-and-type's value, top for void
    std::uint32_t first = 0;  // of its parameters in parameters_
    std::uint16_t count = 0;
    bool is_known = false;
    Type receiver;  // of a member: the last that was assumed to have access
  };

  bool assume_subtype(Type from, Type to);
  bool assume_named_subtype(Type from, Type to);
  void assume(Type from, Type to, std::uint16_t member);

  const ClassImage& image_;
  std::vector<Assumption>& assumptions_;
  std::unordered_set<std::uint64_t> assumed_;
  std::uint16_t method_ = 0;
  std::optional<Bci> bci_;
  std::size_t steps_left_;
  std::size_t stored_slots_ = 0;

  std::vector<std::string_view> names_;
  std::unordered_map<std::string_view, std::uint32_t> name_numbers_;
  std::vector<const std::vector<Type>*> sets_;  // each is sorted
  std::map<std::vector<Type>, std::uint32_t> set_numbers_;
  std::vector<Memo> memos_;  // by constant
  std::vector<Type> parameters_;
  Type object_;
  Type super_class_;
  Type this_class_;
};

}  // namespace insula::vm
