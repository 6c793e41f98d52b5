// Loads, stores, allocation and locks.
#include "heap/barrier.h"
#include "jit/x64/opt/emitter.h"
#include "runtime/thread.h"

namespace insula::vm::opt {
namespace {

using jit::RuntimeCall;

Kind accessed_kind(const Node& access) {
  const bool has_kind = access.is(Op::load_class) || access.has(trait::reads) || access.has(trait::writes);
  return has_kind ? access.kind : Kind::int_;
}

}  // namespace

Xbyak::RegExp Emitter::address_of(const Node& access) {
  if (access.is(Op::current_thread)) return in_thread(offsetof(Thread, object));
  const Node* base = access.input(0);
  const auto offset = static_cast<std::size_t>(access.immediate);
  switch (access.op) {
    case Op::class_of:
      return in_object(gpr64(base), Object::class_offset);
    case Op::length:
      return in_object(gpr64(base), Object::length_offset);
    case Op::load_class:
      return gpr64(base) + offset;
    case Op::class_in_mirror:
    case Op::load_field:
    case Op::store_field:
      return in_object(gpr64(base), offset);
    case Op::load_element:
    case Op::store_element: {
      const Node* index = access.input(1);
      const int size = static_cast<int>(size_of(access.kind));
      if (index->is_constant()) return in_object(gpr64(base), offset + index->immediate * size);
      if (size == 1) return gpr64(index) + in_object(gpr64(base), offset);
      // An address has only one scaled register. The array is mostly known first, so nothing waits for this.
      lea(rax, ptr[in_object(gpr64(base), offset)]);
      return rax + gpr64(index) * size;
    }
    default: {
      const RegExp start = base->is_null() ? RegExp{offset} : in_object(gpr64(base), offset);
      return access.input(1)->is_constant() ? start : start + gpr64(access.input(1));
    }
  }
}

Xbyak::Address Emitter::memory_at(const Node& access) {
  return Xbyak::AddressFrame{8 * size_of(accessed_kind(access))}[address_of(access)];
}

void Emitter::emit_load(const Node& node) {
  const Address source = memory_at(node);
  switch (accessed_kind(node)) {
    case Kind::boolean:
    case Kind::char_:
      return movzx(result_gpr(), source);
    case Kind::byte:
    case Kind::short_:
      return movsx(result_gpr(), source);
    case Kind::float_:
      return movss(result_xmm(), source);
    case Kind::double_:
      return movsd(result_xmm(), source);
    default:
      return mov(result_gpr(), source);
  }
}

void Emitter::emit_store(const Node& node) {
  const Address target = memory_at(node);
  const Node* value = node.inputs.back();
  const auto bits = static_cast<int>(target.getBit());
  if (node.kind == Kind::reference && !node.is_initializing) emit_shade(target);
  if (value->has(trait::floating)) {
    with_immediate(value, [&](std::uint32_t immediate) {
      const int unused = 64 - std::min(bits, 32);
      mov(target, static_cast<std::int64_t>(std::uint64_t{immediate} << unused) >> unused);
    });
  } else if (is_floating_point(value->type)) {
    is_wide(value->type) ? movsd(target, xmm(value)) : movss(target, xmm(value));
  } else {
    mov(target, gpr(value).changeBit(bits));
  }
  if (node.needs_barrier) mark_card(target.getRegExp(), rax);
}

void Emitter::emit_atomic(const Node& node) {
  if (node.is(Op::fence)) {
    if (static_cast<Fence>(node.immediate) == Fence::ordering) return;
    lock();  // quicker than mfence
    return add(dword[rsp - 64], 0);
  }
  const Address target = memory_at(node);
  if (node.kind == Kind::reference) emit_shade(target);
  if (node.is(Op::compare_exchange)) {
    move(Place::in(jit::Gpr::rax), node.input(2));
    lock();
    cmpxchg(target, gpr(node.input(3)));
    move(result(), Place::in(jit::Gpr::rax), node.type);
  } else {
    move(result(), node.input(2));
    if (node.is(Op::fetch_add)) lock();
    node.is(Op::fetch_add) ? xadd(target, result_gpr()) : xchg(target, result_gpr());
  }
  if (node.needs_barrier) mark_card(target.getRegExp(), rax);
}

// A collection may make an instance old between its allocation and a store that has no barrier.
void Emitter::dirty_cards(const Node& instance, Place place) {
  if (!instance.is_taken_for_young) return;
  const std::uint32_t last = instance.klass->instance_size - 1;
  for (std::uint32_t offset = 0; offset < last + (1 << card_shift); offset += 1 << card_shift) {
    move(Place::in(jit::Gpr::rax), place, Type::ref);
    mark_card(in_object(rax, std::min(offset, last)), rax);
  }
}

void Emitter::emit_new_instance(const Node& node) {
  const Reg64 object{step_->result};
  Label& done = new_label();
  allocate(object, node.klass->instance_size, rax,
           slow_path(RuntimeCall::new_instance, graph_.copy(std::array{graph_.class_id(*node.klass)}), done));
  mov(dword[object + Object::class_offset], static_cast<std::uint32_t>(node.klass->id()));
  shr(object, ref_shift);
  L(done);
}

void Emitter::emit_new_instance_of(const Node& node) {
  const Reg64 object{step_->result};
  Label& done = new_label();
  mov(eax, dword[gpr64(node.input(0)) + offsetof(Shape, instance_size)]);
  allocate(object, rax, slow_path(RuntimeCall::new_instance, node.inputs, done));
  mov(dword[object + Object::class_offset], gpr(node.input(0)));
  shr(object, ref_shift);
  L(done);
}

void Emitter::emit_new_array(const Node& node) {
  const Node* klass = node.input(0);
  const Node* length = node.input(1);
  const Reg64 array{step_->result};
  Label& done = new_label();
  const Label& slow = slow_path(RuntimeCall::new_array, node.inputs, done);
  if (length->is_constant()) {
    allocate(array, Object::array_size(*klass->klass, static_cast<std::int32_t>(length->immediate)), rax, slow);
  } else {
    constexpr std::size_t padded_header = Object::elements_offset + object_alignment - 1;
    if (klass->is(Op::class_id)) {
      lea(rax, ptr[gpr64(length) * (1 << klass->klass->element_shift) + padded_header]);
    } else {
      movzx(ecx, byte[gpr64(klass) + offsetof(Shape, element_shift)]);
      mov(eax, gpr(length));
      shl(rax, cl);
      add(rax, padded_header);
    }
    and_(rax, -static_cast<int>(object_alignment));
    allocate(array, rax, slow);
  }
  for (const auto& [value, offset] :
       {std::pair{klass, Object::class_offset}, std::pair{length, Object::length_offset}}) {
    const Address word = dword[array + offset];
    value->has(trait::floating) ? with_immediate(value, [&](std::uint32_t bits) { mov(word, bits); })
                                : mov(word, gpr(value));
  }
  shr(array, ref_shift);
  L(done);
}

void Emitter::emit_new_multi_array(const Node& node) {
  mov(dword[rsp], node.inputs.size());
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    move(Place::in(jit::Gpr::rax), node.input(i));
    mov(dword[rsp + sizeof(std::int32_t) * (i + 1)], eax);
  }
  push(rsp);
  push_value(graph_.class_id(*node.klass));
  enter_runtime(RuntimeCall::new_multi_array);
}

void Emitter::emit_monitor(const Node& node) {
  Label& done = new_label();
  const Label& in_runtime = slow_path(node.is(Op::lock) ? RuntimeCall::lock : RuntimeCall::unlock, node.inputs, done);
  const Label& slow = out_of_line([this, &node, &done, &in_runtime] {
    call_stub(node.is(Op::lock) ? stubs_.enter_monitor : stubs_.exit_monitor);
    jz(done);
    jmp(in_runtime);
  });
  const Reg64 object = gpr64(node.input(0));
  node.is(Op::lock) ? lock_object(object, reg(temporary_register), slow)
                    : unlock_object(object, reg(temporary_register), slow);
  L(done);
}

}  // namespace insula::vm::opt
