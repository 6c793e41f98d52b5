#include "jit/x64/baseline/compiler.h"

#include <algorithm>
#include <memory>

#include "jit/method_profile.h"
#include "jit/x64/generated.h"

namespace insula::vm::jit {
namespace {

// No instruction takes more for each of its bytes, with its slow path and the operands that it pushes.
constexpr std::size_t max_code_per_bytecode = 256;

std::int64_t constant_bits(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (opcode >= Opcode::fconst_0 && opcode <= Opcode::fconst_2) {
    return std::bit_cast<std::int32_t>(static_cast<float>(instruction.immediate));
  }
  if (opcode == Opcode::dconst_0 || opcode == Opcode::dconst_1) {
    return std::bit_cast<std::int64_t>(static_cast<double>(instruction.immediate));
  }
  return opcode == Opcode::aconst_null ? 0 : instruction.immediate;
}

}  // namespace

std::optional<BaselineCompilation> compile_baseline(const ClassImage& image, const MethodInfo& method,
                                                    const Stubs& stubs) {
  const std::size_t capacity = max_code_per_bytecode * method.code.length + 8 * KiB;
  const auto buffer = std::make_unique_for_overwrite<std::uint8_t[]>(capacity);
  try {
    return BaselineCompiler{{buffer.get(), capacity}, image, method, stubs}.compile();
  } catch (const Xbyak::Error& error) {
    INSULA_CHECK(error == Xbyak::ERR_CODE_IS_TOO_BIG);
    return std::nullopt;
  }
}

BaselineCompiler::BaselineCompiler(std::span<std::uint8_t> buffer, const ClassImage& image, const MethodInfo& method,
                                   const Stubs& stubs)
    : Assembler(buffer),
      constants_(image.constants),
      method_(method),
      code_(method.code),
      stubs_(stubs),
      targets_(code_.length) {
  layout_.profile_size = sizeof(MethodProfile);
  stack_.reserve(code_.max_stack + 1);
}

std::optional<BaselineCompilation> BaselineCompiler::compile() {
  constexpr int max_outgoing_size = 2 * KiB;
  if (max_outgoing_size - locals_offset(code_) > static_cast<int>(max_frame_size) || !find_targets()) {
    return std::nullopt;
  }
  prologue();
  compile_from(Bci{0});
  while (!pending_.empty()) {
    const Bci start = pending_.back();
    pending_.pop_back();
    if (const Target& target = targets_[offset_of(start)]; target.offset == Target::not_compiled) {
      stack_.assign(*target.depth, {});
      compile_from(start);
    }
  }
  finish();
  return BaselineCompilation{{getCode(), getCurr()}, std::move(relocations), std::move(layout_)};
}

bool BaselineCompiler::find_targets() {
  for (const Instruction& instruction : Instructions{code_}) {
    if (instruction.opcode == Opcode::jsr || instruction.opcode == Opcode::ret) return false;
    for_each_target(code_, instruction, [&](Bci bci) {
      targets_[offset_of(bci)].is_target = true;
      targets_[offset_of(bci)].is_loop_header |= bci <= instruction.bci;
    });
  }
  for (unsigned index = 0; index < code_.handler_count; ++index) {
    targets_[offset_of(code_.handler(index).handler)].is_target = true;
  }
  return true;
}

void BaselineCompiler::prologue() {
  check_stack_on_entry(stubs_);
  enter_frame(max_frame_size);
  frame_size_at_ = getSize() - sizeof(std::uint32_t);
  mov(r14, ptr[rbx + offsetof(Method, profile)]);
  mov(ptr[rbp + profile_offset], r14);
  for (unsigned slot = 0; slot < method_.argument_slots; ++slot) {
    const bool is_on_stack = slot >= argument_registers.size();
    if (is_on_stack) mov(rax, ptr[rbp + stack_argument_offset(slot)]);
    mov(frame_slot(slot), is_on_stack ? rax : reg(argument_registers[slot]));
  }

  if (method_.flags.is_synchronized()) {
    if (method_.flags.is_static()) {
      mov(rdi, ptr[rbx + offsetof(Method, holder)]);
      mov(edi, dword[rdi + offsetof(Class, mirror)]);
    }
    mov(ptr[rbp + locked_offset], rdi);
    lock_object(rdi, rcx, begin_stop(0, Stop::Reason::method_lock).entry);
    end_stop();
  }
  dec(dword[r14 + offsetof(MethodProfile, calls.left)]);
  js(begin_stop(0, Stop::Reason::method_is_hot).entry);
  end_stop();
}

// Goes on in bytecode order for as long as the depth of the stack is known.
void BaselineCompiler::compile_from(Bci start) {
  bool is_reached = true;
  for (const Instruction& instruction : Instructions{code_, start, Bci{code_.length}}) {
    const Target& target = targets_[offset_of(instruction.bci)];
    if (!is_reached && (!target.depth || target.offset != Target::not_compiled)) continue;
    if (!is_reached) stack_.assign(*target.depth, {});
    if (target.offset != Target::not_compiled) {
      flush();
      jump_to(instruction.bci);
      return;
    }
    instruction_ = instruction;
    if (target.is_target) bind_target(instruction.bci);
    for (unsigned index = 0; index < code_.handler_count; ++index) {
      // A handler that covers no reachable instruction has no reference map, and may make no sense.
      const ExceptionHandler handler = code_.handler(index);
      Target& catcher = targets_[offset_of(handler.handler)];
      if (catcher.depth || instruction.bci < handler.start || instruction.bci >= handler.end) continue;
      catcher.depth = 1;
      pending_.push_back(handler.handler);
    }
    compile_instruction();
    is_reached = !instruction.info().has(OpInfo::ends_flow);
  }
}

void BaselineCompiler::bind_target(Bci bci) {
  flush();
  Target& target = targets_[offset_of(bci)];
  target.depth = depth();
  target.offset = getSize();
  std::ranges::fill(stack_, Value{});
  if (!target.is_loop_header) return;
  layout_.entries.push_back({bci, here()});
  const Label& slow = begin_stop(0, Stop::Reason::loop_header).entry;
  dec(dword[r14 + offsetof(MethodProfile, loops.left)]);
  js(slow);
  jump_if_poll_due(slow);
  end_stop();
}

void BaselineCompiler::compile_instruction() {
  const Opcode opcode = instruction_.opcode;
  const OpInfo& op = instruction_.info();
  const auto is_in = [&](Opcode first, Opcode last) { return opcode >= first && opcode <= last; };

  if (opcode == Opcode::nop) return;
  if (opcode <= Opcode::sipush) return push_value({Place::constant, constant_bits(instruction_)}, op.pushed_slots);
  if (opcode <= Opcode::ldc2_w) return load_constant();
  if (opcode <= Opcode::aload) return push_value({Place::local, instruction_.index}, op.pushed_slots);
  if (opcode <= Opcode::saload) return load_element();
  if (opcode <= Opcode::astore) return store_local();
  if (opcode <= Opcode::sastore) return store_element();
  if (op.has(OpInfo::shuffles)) return shuffle();
  if (op.has(OpInfo::invokes)) return invoke();
  if (op.has(OpInfo::returns)) return return_from_method();
  if (instruction_.is_switch()) return choose_case();
  if (op.has(OpInfo::branches)) return branch();
  if (is_in(Opcode::ineg, Opcode::dneg)) return negate();
  if (is_in(Opcode::iadd, Opcode::lxor)) {
    if (op.pushes == "F" || op.pushes == "D") return floating_operation();
    return op.has(OpInfo::may_throw) ? divide() : integer_operation();
  }
  if (is_in(Opcode::i2l, Opcode::i2s)) return convert();
  if (is_in(Opcode::lcmp, Opcode::dcmpg)) return compare_numbers();
  if (is_in(Opcode::getstatic, Opcode::putfield)) return access_field();
  switch (opcode) {
    case Opcode::iinc:
      return increment();
    case Opcode::new_:
      return new_object();
    case Opcode::newarray:
    case Opcode::anewarray:
      return new_array();
    case Opcode::arraylength:
      return array_length();
    case Opcode::checkcast:
    case Opcode::instanceof:
      return check_type();
    case Opcode::monitorenter:
    case Opcode::monitorexit:
      return use_monitor();
    case Opcode::multianewarray:
      return leave_to_slow_path(instruction_.immediate, 1);
    default:
      INSULA_CHECK(opcode == Opcode::athrow);
      return leave_to_slow_path(1, 0);
  }
}

void BaselineCompiler::finish() {
  for (std::size_t index = 0; index < slow_paths_.size(); ++index) {
    SlowPath& path = slow_paths_[index];
    Stop& stop = layout_.stops[index];
    L(path.entry);
    for (unsigned i = 0; i < stop.operands; ++i) {
      const Value& value = saved_operands_[path.operands + i];
      if (value.place != Place::slot) store(frame_slot(stop.first_operand + i), value, 0);
    }
    if (path.thrown.getId() != 0) L(path.thrown);
    call_stub(stubs_.slow_path);
    stop.slow_return = here();
  }

  for (const auto& [at, bci, is_absolute] : references_) {
    const std::uint32_t target = targets_[offset_of(bci)].offset;
    const auto field = static_cast<std::uint32_t>(at);
    if (is_absolute) {
      relocations.push_back({at, Relocation::Type::internal, target});
    } else {
      rewrite(field, target - field - sizeof target, sizeof target);
    }
  }

  for (unsigned index = 0; index < code_.handler_count; ++index) {
    const Bci handler = code_.handler(index).handler;
    layout_.entries.push_back({handler, CodeOffset{targets_[offset_of(handler)].offset}});
  }
  std::ranges::sort(layout_.entries, {}, &BaselineLayout::Entry::bci);
  std::ranges::sort(layout_.sites, {}, &BaselineLayout::Site::bci);
  layout_.stops.shrink_to_fit();
  layout_.sites.shrink_to_fit();
  layout_.frame_size = align_up(8 * outgoing_slots_ - locals_offset(code_), 16);
  rewrite(frame_size_at_, layout_.frame_size, sizeof layout_.frame_size);
}

// --- The operand stack ---

void BaselineCompiler::push_value(Value value, unsigned slots) {
  if (slots > 0) stack_.push_back(value);
  if (slots > 1) stack_.push_back({Place::nowhere});
}

void BaselineCompiler::replace(unsigned popped, unsigned pushed) {
  drop(popped);
  push_value({Place::accumulator}, pushed);
}

void BaselineCompiler::load(const Reg64& to, unsigned from_top) {
  const Value& value = operand(from_top);
  switch (value.place) {
    case Place::slot:
      return mov(to, frame_slot(code_.max_locals + depth() - 1 - from_top));
    case Place::local:
      return mov(to, frame_slot(value.bits));
    case Place::constant:
      return mov(to, value.bits);
    case Place::accumulator:
      if (to != rax) mov(to, rax);
      return;
    case Place::nowhere:
      return;
  }
}

// Always writes all eight bytes, so that no load has to wait for two stores.
void BaselineCompiler::store(const Xbyak::Address& to, const Value& value, unsigned position) {
  if (value.place == Place::nowhere) return;
  if (value.place == Place::accumulator) return mov(to, rax);
  if (value.place == Place::constant) {
    if (value.bits == static_cast<std::int32_t>(value.bits)) return mov(to, value.bits);
    mov(r11, value.bits);
  } else {
    mov(r11, frame_slot(value.place == Place::local ? value.bits : code_.max_locals + position));
  }
  mov(to, r11);
}

void BaselineCompiler::flush(unsigned kept) {
  for (unsigned position = 0; position + kept < depth(); ++position) {
    Value& value = stack_[position];
    if (value.place == Place::slot || value.place == Place::nowhere) continue;
    store(frame_slot(code_.max_locals + position), std::exchange(value, {}), position);
  }
}

void BaselineCompiler::free_accumulator(unsigned kept) {
  for (unsigned position = 0; position + kept < depth(); ++position) {
    if (stack_[position].place != Place::accumulator) continue;
    mov(frame_slot(code_.max_locals + position), rax);
    stack_[position] = {};
  }
}

void BaselineCompiler::store_local() {
  const unsigned slots = instruction_.local_slots();
  const auto reads_it = [&](const Value& value) {
    return value.place == Place::local && value.bits == instruction_.index;
  };
  if (std::ranges::any_of(stack_, reads_it)) flush(slots);
  store(frame_slot(instruction_.index), operand(slots - 1), depth() - slots);
  drop(slots);
}

void BaselineCompiler::increment() {
  if (std::ranges::any_of(stack_, [](const Value& value) { return value.place == Place::local; })) flush();
  add(frame_slot(instruction_.index), instruction_.immediate);
}

void BaselineCompiler::shuffle() {
  const OpInfo& op = instruction_.info();
  if (op.pushes.empty()) return drop(op.popped_slots);
  if (instruction_.opcode == Opcode::dup) {
    if (operand(0).place == Place::local || operand(0).place == Place::constant) return push_value(operand(0));
    free_accumulator(1);
    load(rax, 0);
    free_accumulator(0);
    return push_value({Place::accumulator});
  }
  const std::array held{rcx, rdx, rsi, rdi};
  for (unsigned i = 0; i < op.popped_slots; ++i) load(held[i], op.popped_slots - 1 - i);
  drop(op.popped_slots);
  for (const char name : op.pushes) {
    mov(frame_slot(code_.max_locals + depth()), held[name - 'a']);
    push_value({});
  }
}

// --- Sites, stops and jumps ---

Xbyak::RegExp BaselineCompiler::add_site(SiteType type, std::size_t size) {
  const bool has_pointers = type == SiteType::constant || type >= SiteType::virtual_call;
  const auto offset = static_cast<std::uint32_t>(align_up(layout_.profile_size, has_pointers ? 8 : 4));
  layout_.sites.push_back({instruction_.bci, type, offset});
  layout_.profile_size = offset + size;
  return r14 + offset;
}

// The operands below are stored, as the collector must find them.
BaselineCompiler::SlowPath& BaselineCompiler::begin_stop(unsigned operands, Stop::Reason reason) {
  flush(operands);
  SlowPath& path = begin_check(operands);
  layout_.stops.back().reason = reason;
  return path;
}

BaselineCompiler::SlowPath& BaselineCompiler::begin_check(unsigned operands) {
  free_accumulator(operands);
  layout_.stops.push_back({.resume = {},
                           .slow_return = {},
                           .bci = instruction_.bci,
                           .first_operand = static_cast<std::uint16_t>(code_.max_locals + depth() - operands),
                           .operands = static_cast<std::uint8_t>(operands),
                           .reason = Stop::Reason::failed_check});
  SlowPath& path = slow_paths_.emplace_back();
  path.operands = saved_operands_.size();
  saved_operands_.insert(saved_operands_.end(), stack_.end() - operands, stack_.end());
  return path;
}

void BaselineCompiler::leave_to_slow_path(unsigned popped, unsigned pushed) {
  jmp(begin_stop(popped).entry);
  end_stop();
  replace(popped, pushed);
}

// The stack is flushed.
void BaselineCompiler::refer_to(Bci target, bool is_absolute) {
  references_.push_back({here(), target, is_absolute});
  dd(0);
  if (Target& known = targets_[offset_of(target)]; !known.depth) {
    known.depth = depth();
    pending_.push_back(target);
  }
}

void BaselineCompiler::jump_to(Bci target) {
  db(jump_opcode);
  refer_to(target, false);
}

}  // namespace insula::vm::jit
