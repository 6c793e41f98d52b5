// What the instructions do. A Machine is the interpreter's registers: all its members are inlined into the dispatch
// loop, so it never exists in memory. Each member runs one instruction and leaves `pc` at the next.
//
// Anything that may reach a safepoint or throw follows save(), and comes before the instruction pushes: the frame's
// reference map describes the start of the instruction, less what has been popped.
#pragma once

#include <cstdint>

#include "classfile/bytecode.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/resolution.h"
#include "runtime/linking/selection.h"
#include "runtime/tenancy.h"
#include "runtime/vm.h"

#define INLINE [[gnu::always_inline]]

namespace insula::vm {

// The rare and bulky instructions, out of line. They work on a saved frame, and leave it at the next instruction.
void execute_wide(InterpretedFrame& frame);
void execute_multianewarray(Thread& self, InterpretedFrame& frame);
// Only chooses: gives the distance to jump.
std::int32_t switch_distance(const Code& code, const std::uint8_t* pc, std::int32_t key);

class Machine {
 public:
  INLINE Machine(Thread& self, InterpretedFrame& frame)
      : self_(self),
        frame_(frame),
        resolved_(frame.method->holder->resolved),
        locals_(frame.locals),
        pc_(frame.pc),
        sp_(frame.sp) {}

  INLINE std::uint8_t opcode() const { return *pc_; }
  INLINE void skip(unsigned length) { pc_ += length; }

  // --- Constants and locals ---

  template <class T>
  INLINE void constant(T value, unsigned length = 1) {
    push(value);
    pc_ += length;
  }
  INLINE void byte_constant() { constant<std::int32_t>(static_cast<std::int8_t>(pc_[1]), 2); }
  INLINE void short_constant() { constant<std::int32_t>(read_s16(pc_ + 1), 3); }

  template <unsigned slots, unsigned length>
  INLINE void pool_constant() {
    const unsigned at = length == 2 ? pc_[1] : index();
    const auto* loaded =
        holder().constants().tag(at) == Tag::string ? resolved_[at].get<LoadedConstant>(Use::load) : nullptr;
    *sp_ = loaded != nullptr ? Slot::of(loaded->object) : resolve_constant(save(), holder(), at);
    sp_ += slots;
    pc_ += length;
  }

  template <unsigned slots>
  INLINE void load(unsigned local, unsigned length = 1) {
    *sp_ = locals_[local];
    sp_ += slots;
    pc_ += length;
  }
  template <unsigned slots>
  INLINE void load() {
    load<slots>(pc_[1], 2);
  }

  template <unsigned slots>
  INLINE void store(unsigned local, unsigned length = 1) {
    sp_ -= slots;
    locals_[local] = *sp_;
    pc_ += length;
  }
  template <unsigned slots>
  INLINE void store() {
    store<slots>(pc_[1], 2);
  }

  INLINE void increment() {
    Slot& local = locals_[pc_[1]];
    local = Slot::of(local.as<std::int32_t>() + static_cast<std::int8_t>(pc_[2]));
    pc_ += 3;
  }

  INLINE void wide() {
    save();
    execute_wide(frame_);
    restore();
  }

  // --- The stack ---

  INLINE void drop(unsigned slots) {
    sp_ -= slots;
    ++pc_;
  }

  // Copies the top `count` slots to below the `under` slots beneath them.
  template <int count, int under>
  INLINE void duplicate() {
    for (int i = 1; i <= count + under; ++i) sp_[count - i] = sp_[-i];
    for (int i = 1; under > 0 && i <= count; ++i) sp_[-under - i] = sp_[count - i];
    sp_ += count;
    ++pc_;
  }

  INLINE void swap() {
    std::swap(sp_[-1], sp_[-2]);
    ++pc_;
  }

  // --- Arithmetic ---

  template <class T, class Operation>
  INLINE void unary(Operation operation) {
    constant(operation(pop<T>()));
  }

  template <class T, class Right = T, class Operation>
  INLINE void binary(Operation operation) {
    const auto right = pop<Right>();
    constant(operation(pop<T>(), right));
  }

  template <class T, class Operation>
  INLINE void division(Operation operation) {
    if (sp_[-slots_for<T>].template as<T>() == 0) raise_division_by_zero(save());
    binary<T>(operation);
  }

  // --- Control. Those that return true have jumped backwards, and on_back_edge must follow ---

  INLINE bool jump(std::int32_t distance) {
    pc_ += distance;
    return distance <= 0;
  }
  INLINE bool jump_if(bool condition) {
    if (condition) return jump(read_s16(pc_ + 1));
    pc_ += 3;
    return false;
  }
  INLINE bool jump_far() { return jump(read_s32(pc_ + 1)); }

  template <class T, class Test>
  INLINE bool test(Test holds) {
    return jump_if(holds(pop<T>(), T{}));
  }
  template <class T, class Test>
  INLINE bool compare(Test holds) {
    const T right = pop<T>();
    return jump_if(holds(pop<T>(), right));
  }

  INLINE bool choose() { return jump(switch_distance(code(), pc_, pop<std::int32_t>())); }

  template <unsigned length>
  INLINE void call_subroutine() {
    push(static_cast<std::int32_t>(pc_ + length - code().bytes));
    pc_ += length == 3 ? read_s16(pc_ + 1) : read_s32(pc_ + 1);
  }
  INLINE void return_from_subroutine() { pc_ = code().bytes + locals_[pc_[1]].as<std::int32_t>(); }

  // Polls, and offers a hot loop to the compiler. True if that has run the method to its end, giving `result`.
  INLINE bool on_back_edge(Slot& result) {
    if (self_.should_poll(&frame_)) [[unlikely]]
      save().poll(&frame_);
    Compiler* compiler = self_.vm.compiler;
    if (compiler == nullptr || ++frame_.method->heat < compiler->hot_threshold) return false;
    const std::optional<Slot> outcome = compiler->on_hot_loop(save(), frame_);
    if (!outcome) return false;
    frame_.pc = nullptr;  // an exception that left the compiled code is past this method's handlers
    result = *outcome;
    return true;
  }

  template <unsigned slots>
  INLINE Slot result() const {
    return sp_[-static_cast<int>(slots)];
  }

  // JVMS 6.5, ireturn: narrowed to the method's result type.
  INLINE Slot int_result() const {
    const Kind kind = frame_.method->info->result;
    if (kind == Kind::int_) return sp_[-1];
    if (kind == Kind::boolean) return Slot::of(sp_[-1].as<std::int32_t>() & 1);
    return with_storage_type(kind, [value = sp_[-1]]<class T>(T) { return Slot::of(value.as<T>()); });
  }

  INLINE void throw_exception() {
    Object* exception = non_null(pop<Object*>());
    save().exception = encode(exception);
  }

  // --- Arrays ---

  template <class T>
  INLINE void load_element() {
    const auto at = pop<std::int32_t>();
    constant(element<T>(pop<Object*>(), at));
  }

  template <class T>
  INLINE void store_element() {
    T value = pop<T>();
    const auto at = pop<std::int32_t>();
    auto* array = pop<Object*>();
    T& slot = element<T>(array, at);
    if constexpr (std::is_same_v<T, Ref>) {
      if (value != Ref::null && !decode(value)->klass().is_subtype_of(*array->klass().component))
        raise_array_store(save(), decode(value)->klass());
      store_reference(slot, value);
    } else {
      if constexpr (sizeof(T) == 1) value &= array->klass().component->kind == Kind::boolean ? 1 : -1;
      slot = value;
    }
    ++pc_;
  }

  INLINE void array_length() { constant(non_null(pop<Object*>())->length()); }

  INLINE void new_primitive_array() { new_array(self_.vm.known.primitive(kind_of_type_code(pc_[1])), 2); }
  INLINE void new_reference_array() { new_array(named_class(), 3); }

  INLINE void new_multi_array() {
    execute_multianewarray(save(), frame_);
    restore();
  }

  // --- Objects ---

  INLINE void new_object() {
    auto* klass = resolved_[index()].get<Class>(Use::instantiate);
    save();
    if (klass == nullptr) klass = &resolve_instantiable_class(self_, holder(), index());
    constant(encode(allocate_instance(self_, *klass)), 3);
  }

  INLINE void get_field() {
    const Field& field = named_field(Use::get_field, FieldAccess::get_field);
    push_field(non_null(pop<Object*>()), field);
  }

  INLINE void get_static() {
    if (const auto* field = resolved_[index()].get<Field>(Use::static_field)) [[likely]]
      return push_field(statics_of(*field), *field);
    const Field& field = resolve_field_access(save(), *frame_.method, index(), FieldAccess::get_static);
    push_field(statics_for(self_, field), field);
  }

  INLINE void put_field() {
    const Field& field = named_field(Use::put_field, FieldAccess::put_field);
    sp_ -= slots_of(field.kind) + 1;
    store_field(non_null(sp_[0].as<Object*>()), field, sp_[1]);
    pc_ += 3;
  }

  INLINE void put_static() {
    const auto* field = resolved_[index()].get<Field>(Use::static_field);
    if (field == nullptr || field->flags.is_final())
      field = &resolve_field_access(save(), *frame_.method, index(), FieldAccess::put_static);
    Object* statics = statics_for(self_, *field);
    sp_ -= slots_of(field->kind);
    store_field(statics, *field, *sp_);
    pc_ += 3;
  }

  INLINE void check_cast() {
    if (sp_[-1].as<Ref>() != Ref::null) {
      const Class& type = named_class();
      const Class& actual = sp_[-1].as<Object*>()->klass();
      if (!actual.is_subtype_of(type)) raise_class_cast(save(), actual, type);
    }
    pc_ += 3;
  }

  INLINE void instance_of() {
    const Class* type = sp_[-1].as<Ref>() != Ref::null ? &named_class() : nullptr;
    auto* object = pop<Object*>();
    constant(type != nullptr && object->klass().is_subtype_of(*type), 3);
  }

  INLINE void enter_monitor() {
    Object* object = non_null(pop<Object*>());
    lock_unless_stopped(save(), object);
    ++pc_;
  }

  INLINE void exit_monitor() {
    Object* object = non_null(pop<Object*>());
    unlock(save(), object);
    ++pc_;
  }

  // --- Calls. Each returns false if the callee has left an exception pending ---

  template <unsigned length>
  INLINE bool invoke_virtual() {
    auto* method = resolved_[index()].get<Method>(Use::invoke_virtual);
    if (method == nullptr) [[unlikely]] {
      const Callee callee = resolve_virtual_call(save(), holder(), index());
      if (callee.linked != nullptr) {
        non_null(sp_[-callee.linked->argument_slots].as<Object*>());
        return invoke_linked(*callee.linked, length);
      }
      method = callee.method;
    }
    sp_ -= method->info->argument_slots;
    Class& receiver = non_null(sp_->as<Object*>())->klass();
    if constexpr (length == 5) check_receiver(save(), holder(), index(), receiver);
    Method* selected = try_select_method(*method, receiver);
    return invoke(selected != nullptr ? *selected : select_method(save(), *method, receiver), length);
  }

  INLINE bool invoke_special() {
    auto* method = resolved_[index()].get<Method>(Use::invoke_special);
    if (method == nullptr) [[unlikely]]
      method = &resolve_special_call(save(), holder(), index());
    sp_ -= method->info->argument_slots;
    non_null(sp_->as<Object*>());
    return invoke(*method, 3);
  }

  INLINE bool invoke_static() {
    auto* method = resolved_[index()].get<Method>(Use::invoke_static);
    if (method == nullptr) [[unlikely]]
      method = &resolve_static_call(save(), holder(), index());
    sp_ -= method->info->argument_slots;
    return invoke(*method, 3);
  }

  INLINE bool invoke_dynamic() { return invoke_linked(resolve_dynamic_call(save(), holder(), index(), pc_), 5); }

 private:
  template <class T>
  static constexpr int slots_for =
      std::is_arithmetic_v<T> && sizeof(T) == 8 ? 2 : 1;  // NOLINT(bugprone-sizeof-expression)

  template <class T>
  INLINE void push(T value) {
    *sp_ = Slot::of(value);
    sp_ += slots_for<T>;
  }
  template <class T>
  INLINE T pop() {
    sp_ -= slots_for<T>;
    return sp_->as<T>();
  }

  INLINE Thread& save() const {
    frame_.pc = pc_;
    frame_.sp = sp_;
    return self_;
  }
  INLINE void restore() {
    pc_ = frame_.pc;
    sp_ = frame_.sp;
  }

  INLINE unsigned index() const { return read_u16(pc_ + 1); }
  INLINE Class& holder() const { return *frame_.method->holder; }
  INLINE const Code& code() const { return frame_.method->code(); }

  INLINE Object* non_null(Object* object) const {
    if (object == nullptr) [[unlikely]]
      raise(save(), error::null_pointer);
    return object;
  }

  template <class T>
  INLINE T& element(Object* array, std::int32_t at) const {
    const std::span<T> elements = non_null(array)->elements<T>();
    if (static_cast<std::uint32_t>(at) >= elements.size()) [[unlikely]]
      raise_array_index(save(), at, array->length());
    return elements[at];
  }

  INLINE Class& named_class() const {
    auto* klass = resolved_[index()].get<Class>(Use::type);
    return klass != nullptr ? *klass : resolve_class(save(), holder(), index());
  }

  INLINE Field& named_field(Use use, FieldAccess access) const {
    auto* field = resolved_[index()].get<Field>(use);
    return field != nullptr ? *field : resolve_field_access(save(), *frame_.method, index(), access);
  }

  INLINE void push_field(Object* base, const Field& field) {
    // Spares most loads a second indirect jump.
    if (size_of(field.kind) == sizeof(std::uint32_t) && !is_marking()) [[likely]] {
      *sp_++ = load_value(base, field.offset, Kind::int_);
    } else {
      *sp_ = load_field(base, field);
      sp_ += slots_of(field.kind);
    }
    pc_ += 3;
  }

  INLINE void new_array(Class& component, unsigned length) {
    const auto count = pop<std::int32_t>();
    save();
    constant(encode(allocate_array(self_, array_of(self_, component), count)), length);
  }

  // The arguments are popped, and lie from sp on.
  INLINE bool invoke(Method& method, unsigned length) {
    const unsigned result_slots = slots_of(method.info->result);  // a hidden class may be gone after the call
    *sp_ = method.invoke(save(), sp_);
    if (self_.has_exception()) [[unlikely]]
      return false;
    sp_ += result_slots;
    pc_ += length;
    return true;
  }

  INLINE bool invoke_linked(const LinkedCall& call, unsigned length) {
    *sp_ = Slot::of(call.appendix);
    sp_ -= call.argument_slots;
    return invoke(*call.target, length);
  }

  Thread& self_;
  InterpretedFrame& frame_;
  const ResolvedTable resolved_;
  Slot* const locals_;
  const std::uint8_t* pc_;
  Slot* sp_;
};

}  // namespace insula::vm

#undef INLINE
