#include "jit/opt/passes/block_layout.h"

namespace insula::vm::opt {
namespace {

// Of the frequency of a fork's likeliest way.
constexpr float unlikely_share = 0.2F;
constexpr float unlikely_case_share = 0.01F;
// Entering a rotated loop costs a jump.
constexpr float min_rotated_rounds = 3;

// A loop's exit is rare beside its body, so it is measured against the loop's entries.
bool is_unlikely_way(const Block& fork, const Block& way) {
  const Loop* left = nullptr;
  for (const Loop* loop = fork.loop; loop != nullptr && !loop->contains(way); loop = loop->parent) left = loop;
  const float usual = left != nullptr ? left->preheader().frequency
                                      : std::ranges::max(fork.successors, {}, &Block::frequency)->frequency;
  return way.frequency < usual * (fork.last().is(Op::table_switch) ? unlikely_case_share : unlikely_share);
}

// Puts a header that may leave the loop after the block that jumps back to it, which saves a jump in every round.
void rotate(const Loop& loop, std::vector<const Block*>& order) {
  const auto is_inside = [&](const Block* block) { return loop.contains(*block); };
  if (loop.expected_rounds() < min_rotated_rounds || !loop.header->last().is(Op::branch) ||
      std::ranges::all_of(loop.header->successors, is_inside)) {
    return;
  }
  const auto header = std::ranges::find(order, loop.header);
  const auto end = std::find_if_not(header, order.end(), is_inside);
  if (end[-1]->successors.front() == loop.header) std::rotate(header, header + 1, end);
}

}  // namespace

std::vector<const Block*> lay_out_blocks(const Graph& graph) {
  std::vector<bool> is_likely(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    is_likely[block->index] =
        block->predecessors.empty() || std::ranges::any_of(block->predecessors, [&](const Block* from) {
          return is_likely[from->index] && (from->successors.size() == 1 || !is_unlikely_way(*from, *block));
        });
  }
  std::vector<const Block*> order{graph.blocks.begin(), graph.blocks.end()};
  std::ranges::stable_partition(order, [&](const Block* block) { return is_likely[block->index]; });

  for (const Loop* loop : graph.loops) rotate(*loop, order);
  return order;
}

}  // namespace insula::vm::opt
