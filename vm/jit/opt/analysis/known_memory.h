#pragma once

#include <array>
#include <optional>

#include "jit/opt/ir/graph.h"

namespace insula::vm::opt {

// What a loop may write.
class MemoryEffects {
 public:
  MemoryEffects(const Graph& graph, const Loop& loop);

  bool may_change(const Node& access) const;

 private:
  bool clobbers_ = false;
  bool writes_any_element_ = false;
  std::vector<const Node*> stores_;
};

// The values that fields and elements are known to hold at one point. It is small and cheap to copy, and forgets the
// oldest when it is full.
class KnownMemory {
 public:
  // What a load would give, or what a store would overwrite. Null if that is unknown.
  Node* find(Graph& graph, const Node& access) const;
  // Takes in a node that runs next.
  void update(Node& node);

  // Where paths meet. `merge` gets the paths' values of a place, and gives one for all, or null.
  template <class Merge>
  static KnownMemory meet(Graph& graph, std::span<const KnownMemory* const> paths, Merge merge) {
    KnownMemory common;
    std::vector<Node*> values;
    for (const Entry& entry : paths.front()->entries()) {
      values.clear();
      for (const KnownMemory* path : paths) {
        if (Node* value = path->find(graph, *entry.access)) values.push_back(value);
      }
      if (values.size() < paths.size()) continue;
      const bool all_agree = std::ranges::all_of(values, [&](Node* value) { return value == values.front(); });
      if (Node* value = all_agree ? values.front() : merge(values)) {
        common.add({true_on_all(graph, entry.access, paths), value});
      }
    }
    common.fresh_ = paths.front()->fresh_;
    for (const KnownMemory* path : paths) common.keep_fresh_of(*path);
    return common;
  }

  // For a loop's header; the first form, while its body is still unknown.
  void forget_mutable();
  void forget(const MemoryEffects& effects);

 private:
  struct Entry {
    const Node* access;
    Node* value;
  };

  // A new object, and a bit for each four bytes of it that may no longer be zero.
  struct Fresh {
    Node* object = nullptr;
    std::uint64_t written = 0;
  };

  std::span<const Entry> entries() const { return {entries_.data(), size_}; }
  void add(Entry entry);
  // The same place, without what only some of the paths have learned of its object's class: that would tell it apart
  // from an object that it may well be.
  static const Node* true_on_all(Graph& graph, const Node* access, std::span<const KnownMemory* const> paths);
  template <class Predicate>
  void forget_if(Predicate predicate) {
    size_ = std::remove_if(entries_.begin(), entries_.begin() + size_,
                           [&](const Entry& entry) { return predicate(*entry.access); }) -
            entries_.begin();
  }
  void note_store(Node& store);
  void keep_fresh_of(const KnownMemory& other);

  std::array<Entry, 32> entries_;
  std::size_t size_ = 0;
  std::array<Fresh, 4> fresh_{};  // the newest first
};

// Of an access to a field, or to an element at a constant index.
std::optional<std::uint32_t> constant_offset(const Node& access);

}  // namespace insula::vm::opt
