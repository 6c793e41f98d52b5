#include "jit/x64/opt/emitter.h"

#include <fmt/core.h>

#include "jit/opt/ir/text.h"
#include "jit/opt/passes/block_layout.h"
#include "jit/x64/opt/lowering.h"
#include "runtime/thread.h"

namespace insula::vm::opt {
namespace {

constexpr std::size_t loop_alignment = 16;
constexpr float min_aligned_loop_frequency = 4;
// Invalidation writes a call at every return address.
constexpr int call_size = 5;

std::size_t outgoing_slots(const Node& node) {
  if (node.is(Op::new_multi_array)) return node.inputs.size() / 2 + 1;
  std::size_t slots = 0;
  if (node.is(Op::call)) for_each_argument(node, [&](const Node*, unsigned slot) { slots = slot + 2; });
  return slots > jit::argument_registers.size() + 1 ? slots - jit::argument_registers.size() : 0;
}

bool is_top_of_hot_loop(const Block& block, const Block& previous) {
  return block.loop != nullptr && !block.loop->contains(previous) && block.frequency >= min_aligned_loop_frequency;
}

// Generous, as only the part that is written is ever touched.
std::size_t max_code_size(const Graph& graph) { return 4 * KiB + 512 * std::size_t{graph.node_count()}; }

}  // namespace

const CpuFeatures& cpu_features() {
  static const CpuFeatures features{
      .has_bit_counts = __builtin_cpu_supports("popcnt") != 0 && __builtin_cpu_supports("bmi") != 0 &&
                        __builtin_cpu_supports("lzcnt") != 0,
      .has_rounding = __builtin_cpu_supports("sse4.1") != 0,
      .has_flexible_shifts = __builtin_cpu_supports("bmi2") != 0,
      .has_vectors = __builtin_cpu_supports("avx2") != 0,
  };
  return features;
}

void generate_code(Graph& graph, Entry entry, const jit::Stubs& stubs, jit::Compilation& compilation,
                   std::string* listing) {
  lower(graph);
  const RegisterAssignment assignment = allocate_registers(graph);
  const std::size_t size = max_code_size(graph);
  const auto buffer = std::make_unique_for_overwrite<std::uint8_t[]>(size);
  try {
    Emitter{{buffer.get(), size}, graph, assignment, stubs, compilation}.emit_method(entry, listing);
  } catch (const Xbyak::Error& error) {
    if (error != Xbyak::ERR_CODE_IS_TOO_BIG) fatal(error.what());
    throw Unsupported{"its code is too large"};
  }
}

Emitter::Emitter(std::span<std::uint8_t> buffer, Graph& graph, const RegisterAssignment& assignment,
                 const jit::Stubs& stubs, jit::Compilation& compilation)
    : Assembler(buffer),
      graph_(graph),
      assignment_(assignment),
      stubs_(stubs),
      compilation_(compilation),
      block_labels_(graph.blocks.size()),
      block_offsets_(graph.blocks.size()),
      is_skipped_(graph.blocks.size()),
      state_indexes_(graph) {
  std::size_t outgoing = 0;
  graph.for_each_node([&](const Node& node) { outgoing = std::max(outgoing, outgoing_slots(node)); });
  frame_size_ = align_up((assignment.slot_count + outgoing) * sizeof(Slot), 16);
  if (frame_size_ > jit::max_frame_size) throw Unsupported{"its frame is too large"};
}

void Emitter::emit_method(Entry entry, std::string* listing) {
  listing_ = listing;
  std::vector<const Block*> order = lay_out_blocks(graph_);
  std::erase_if(order, [&](const Block* block) {
    const Node& first = *block->nodes.front();
    const bool is_empty = block->index != 0 && block->phis.empty() && first.is(Op::jump) &&
                          transfers_of(*assignment_.steps.get(&first)).empty();
    is_skipped_[block->index] = is_empty;
    return is_empty;
  });

  // The stack's reserve has room for one frame, and its loops poll by themselves.
  bool is_leaf = true;
  graph_.for_each_node([&](const Node& node) { is_leaf &= !node.is(Op::call); });
  if (entry == Entry::call && !is_leaf) check_stack_on_entry(stubs_);
  enter_frame(frame_size_);
  list("entry");
  for (std::size_t i = 0; i < order.size(); ++i) {
    next_block_ = i + 1 < order.size() ? order[i + 1] : nullptr;
    if (i != 0 && is_top_of_hot_loop(*order[i], *order[i - 1])) nop(align_up(getSize(), loop_alignment) - getSize());
    emit_block(*order[i]);
  }
  L(unwind_);
  return_with_exception();
  for (; !deferred_.empty(); deferred_.pop_front()) {
    const DeferredCode& code = deferred_.front();
    node_ = code.node;
    step_ = assignment_.steps.get(node_);
    L(*code.label);
    code.emit();
  }
  for (int i = 0; i < call_size; ++i) int3();
  emit_data();
  list("slow paths and data");

  compilation_.code.assign(getCode(), getCode() + getSize());
  compilation_.relocations = std::move(relocations);
}

void Emitter::emit_data() {
  while (getSize() % sizeof(std::int64_t) != 0) int3();
  for (auto& [bits, label] : pool_) {
    L(label);
    dq(bits);
  }
  for (const auto& [node, relocation] : jump_tables_) {
    relocations[relocation].value = getSize();
    for (const std::uint16_t successor : *node->table) {
      dd(0);
      relocate_last(jit::Relocation::Type::internal,
                    block_offsets_[destination(*node->block->successors[successor]).index]);
    }
  }
}

void Emitter::list(std::string_view text) {
  if (listing_ == nullptr) return;
  *listing_ += fmt::format("{:5x}  {}\n", listed_size_, text);
  if (listed_size_ == getSize()) return;
  listing_->append(8, ' ');
  for (; listed_size_ < getSize(); ++listed_size_) *listing_ += fmt::format(" {:02x}", getCode()[listed_size_]);
  *listing_ += '\n';
}

Xbyak::Label& Emitter::out_of_line(std::function<void()> emit) {
  Label& label = new_label();
  deferred_.push_back({&label, node_, std::move(emit)});
  return label;
}

// --- Blocks ---

void Emitter::emit_block(const Block& block) {
  L(block_labels_[block.index]);
  block_offsets_[block.index] = getSize();
  for (const Node* phi : block.phis) {
    const Register reg = assignment_.on_entry[block.index].find(phi);
    if (reg != no_register && assignment_.slots.get(phi).is_stored_at_definition)
      move(slot_of(phi), Place::in(reg), phi->type);
  }
  if (listing_ != nullptr) list(fmt::format("b{}:  ; {:.3g}", block.index, block.frequency));

  for (const Node* node : block.nodes) {
    node_ = node;
    step_ = assignment_.steps.get(node);
    if (!node->is(Op::jump)) {
      for (const Transfer& transfer : transfers_of(*step_)) move(transfer.to, transfer.from, transfer.type);
    }
    emit_node(*node);
    if (assignment_.slots.get(node).is_stored_at_definition) move(slot_of(node), result(), node->type);
    if (listing_ != nullptr) list("  " + to_text(*node));
  }
}

std::vector<Emitter::Transfer> Emitter::transfers_of(const Step& step) const {
  std::vector<Transfer> transfers;
  for (const Move& move : step.moves) {
    const bool is_stored = move.source == move.target && assignment_.slots.get(move.source).is_stored_at_definition;
    const Transfer transfer{place_of(move.target, move.to), place_of(move.source, move.from), move.source->type};
    if (transfer.to != transfer.from && !(is_stored && move.to == no_register)) transfers.push_back(transfer);
  }
  return transfers;
}

void Emitter::emit_node(const Node& node) {
  switch (node.op) {
    case Op::parameter:
      return emit_parameter(node);
    case Op::copy:
      if (node.input(0)->is_constant(0) && result().is_gpr()) return xor_(result_gpr().cvt32(), result_gpr().cvt32());
      return move(result(), node.input(0));
    case Op::select:
      return emit_select(node);
    case Op::is_subtype:
      return emit_is_subtype(node);
    case Op::class_of:
    case Op::length:
    case Op::load_class:
    case Op::class_in_mirror:
    case Op::current_thread:
    case Op::load_field:
    case Op::load_element:
    case Op::load_raw:
      return emit_load(node);
    case Op::store_field:
    case Op::store_element:
    case Op::store_raw:
      return emit_store(node);
    case Op::exchange:
    case Op::fetch_add:
    case Op::compare_exchange:
    case Op::fence:
      return emit_atomic(node);
    case Op::keep_alive:
      return;
    case Op::shade:
      return emit_shade(gpr(node.input(0)));
    case Op::guard:
      return jump_if(node, false, trap_label(node.trap));
    case Op::poll: {
      Label& done = new_label();
      jump_if_poll_due(slow_path(jit::RuntimeCall::poll, {}, done));
      return L(done);
    }
    case Op::new_instance:
      return emit_new_instance(node);
    case Op::new_instance_of:
      return emit_new_instance_of(node);
    case Op::new_array:
      return emit_new_array(node);
    case Op::new_multi_array:
      return emit_new_multi_array(node);
    case Op::lock:
    case Op::unlock:
      return emit_monitor(node);
    case Op::call_runtime:
      return call_runtime(static_cast<jit::RuntimeCall>(node.immediate), node.inputs);
    case Op::call:
      return emit_call(node);
    case Op::call_routine:
      return emit_routine_call(node);
    case Op::lanewise:
      return emit_kernel(node);
    case Op::caught:
      mov(result_gpr(), dword[in_thread(offsetof(Thread, exception))]);
      return set_pending(graph_.null());
    case Op::jump:
      return emit_jump(node);
    case Op::branch:
    case Op::if_thrown:
      return emit_branch(node);
    case Op::table_switch:
      return emit_table_switch(node);
    case Op::return_:
      if (!node.inputs.empty()) move(Place::in(jit::result_register), node.input(0));
      return return_normally(frame_size_);
    case Op::throw_:
      set_pending(node.input(0));
      return return_with_exception();
    case Op::trap:
      if (!node.inputs.empty()) set_pending(node.input(0));
      return emit_trap(node.trap);
    default:
      return emit_arithmetic(node);
  }
}

// Every loop has a poll, so skipped blocks form no cycle.
const Block& Emitter::destination(const Block& block) const {
  return is_skipped_[block.index] ? destination(*block.successors.front()) : block;
}

void Emitter::go_to(const Block& block) {
  if (&destination(block) != next_block_) jmp(block_labels_[destination(block).index]);
}

void Emitter::emit_jump(const Node& jump) {
  move_all(transfers_of(*step_));
  go_to(*jump.block->successors.front());
}

void Emitter::emit_branch(const Node& branch) {
  const Block& first = destination(*branch.block->successors[0]);
  const Block& second = destination(*branch.block->successors[1]);
  const bool first_is_likelier = branch.block->successors[0]->frequency > branch.block->successors[1]->frequency;
  const bool jumps_to_first = &first != next_block_ && (&second == next_block_ || first_is_likelier);
  const Label& target = block_labels_[(jumps_to_first ? first : second).index];
  if (branch.is(Op::if_thrown)) {
    jumps_to_first ? jc(target) : jnc(target);
  } else {
    jump_if(branch, jumps_to_first, target);
  }
  go_to(jumps_to_first ? second : first);
}

void Emitter::emit_table_switch(const Node& node) {
  mov(eax, dword[gpr64(node.input(0)) * sizeof(std::uint32_t) + INT32_MAX]);
  jump_tables_.push_back({&node, relocations.size()});
  relocate_last(jit::Relocation::Type::internal, 0);
  jmp(rax);
}

}  // namespace insula::vm::opt
