// The order of the blocks, their dominators and their loops. The graph is reducible, so one pass finds each.
#include <ranges>

#include "jit/opt/ir/graph.h"

namespace insula::vm::opt {
namespace {

constexpr std::uint32_t not_reached = UINT32_MAX;

void number_blocks(std::span<Block* const> blocks) {
  for (std::uint32_t i = 0; i < blocks.size(); ++i) blocks[i]->index = i;
}

// Visiting the likeliest successor last puts it first.
std::vector<Block*> reverse_postorder(Block& entry) {
  struct Visit {
    Block* block;
    bool is_done;
  };
  std::vector<Block*> order;
  std::vector<Visit> stack{{&entry, false}};
  while (!stack.empty()) {
    const auto [block, is_done] = stack.back();
    stack.pop_back();
    if (is_done) {
      order.push_back(block);
    } else if (block->index == not_reached) {
      block->index = 0;
      stack.push_back({block, true});
      for (Block* successor : block->successors) stack.push_back({successor, false});
      std::stable_sort(stack.end() - block->successors.size(), stack.end(),
                       [](const Visit& a, const Visit& b) { return a.block->frequency > b.block->frequency; });
    }
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace

void Block::set_dominator(Block* block) {
  dominator = block;
  depth_ = block != nullptr ? block->depth_ + 1 : 0;
  if (block == nullptr) {
    far_dominator_ = this;
    return;
  }
  const Block* far = block->far_dominator_;
  const bool spans_are_equal = block->depth_ - far->depth_ == far->depth_ - far->far_dominator_->depth_;
  far_dominator_ = spans_are_equal ? far->far_dominator_ : block;
}

void Block::find_dominator() {
  Block* common = predecessors.front();
  for (const Block* predecessor : predecessors) {
    if (predecessor->index >= index) continue;  // a back edge
    while (!common->dominates(*predecessor)) common = common->dominator;
  }
  set_dominator(common);
}

void Graph::order_blocks() {
  drop_unreachable_blocks();
  join_blocks();
  for (Block* block : blocks | std::views::drop(1)) block->find_dominator();
  find_loops();
  gather_loops();
}

void Graph::drop_unreachable_blocks() {
  for (Block* block : blocks) block->index = not_reached;
  const std::vector<Block*> order = reverse_postorder(entry());
  for (const Block* block : blocks) {
    if (block->index != not_reached) continue;
    for (Block* successor : block->successors) {
      if (successor->index != not_reached) successor->remove_predecessor(*block);
    }
  }
  blocks.assign(order.begin(), order.end());
}

void Graph::join_blocks() {
  bool dropped_phis = false;
  for (Block* block : blocks) {
    while (!block->nodes.empty() && block->last().is(Op::jump) && block->successors[0]->predecessors.size() == 1) {
      Block& next = *block->successors[0];
      for (Node* phi : next.phis) phi->replacement = phi->input(0);
      dropped_phis |= !next.phis.empty();
      block->nodes.pop_back();
      for (Node* node : next.nodes) block->append(*node);
      next.nodes.clear();
      block->successors = next.successors;
      for (Block* successor : block->successors) std::ranges::replace(successor->predecessors, &next, block);
    }
  }
  std::erase_if(blocks, [](const Block* block) { return block->nodes.empty(); });
  number_blocks(blocks);
  if (dropped_phis) apply_replacements();
}

// Inner loops are found first, and the search for an outer one then steps over them.
void Graph::find_loops() {
  loops.clear();
  for (Block* block : blocks) block->loop = nullptr;
  std::vector<Block*> pending;
  for (Block* header : blocks | std::views::reverse) {
    for (Block* predecessor : header->predecessors) {
      if (predecessor->index >= header->index) pending.push_back(predecessor);
    }
    if (pending.empty()) continue;
    Loop* loop = header->loop = loops.emplace_back(&make<Loop>(header));
    while (!pending.empty()) {
      Block* block = pending.back();
      pending.pop_back();
      if (block->loop == nullptr) {
        block->loop = loop;
        pending.insert(pending.end(), block->predecessors.begin(), block->predecessors.end());
        continue;
      }
      Loop* inner = block->loop;
      while (inner->parent != nullptr) inner = inner->parent;
      if (inner == loop) continue;
      inner->parent = loop;
      pending.push_back(&inner->preheader());
    }
  }
}

// Keeps the order within each loop, and moves what does not belong to it behind it.
void Graph::gather_loops() {
  for (Loop* loop : loops) loop->begin = loop->end = 0;
  for (const Block* block : blocks) {
    for (Loop* loop = block->loop; loop != nullptr; loop = loop->parent) ++loop->end;
  }
  std::uint32_t outside = 0;
  // While blocks are placed, a loop's `end` is where its next block goes.
  const auto take_places = [&](Loop* loop, std::uint32_t count) {
    std::uint32_t& next = loop != nullptr ? loop->end : outside;
    return std::exchange(next, next + count);
  };
  for (Block* block : blocks) {
    if (Loop* loop = block->loop; block->is_loop_header())
      loop->begin = loop->end = take_places(loop->parent, loop->end);
    block->index = take_places(block->loop, 1);
  }
  std::ranges::sort(blocks, {}, &Block::index);
}

}  // namespace insula::vm::opt
