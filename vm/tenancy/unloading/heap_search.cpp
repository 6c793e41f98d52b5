#include "tenancy/unloading/heap_search.h"

#include <algorithm>

#include "heap/scanning.h"

namespace insula::vm {

void HeapSearch::add_root(Ref root) { reach(Ref::null, root); }

void HeapSearch::reach(Ref from, Ref object) {
  if (object == Ref::null || reached_from_.size() == max_objects) return;
  if (decode(object)->shape().layout == Shape::Layout::primitive_array) return;
  if (reached_from_.try_emplace(object, from).second) queue_.push_back(object);
}

Object* HeapSearch::run(FunctionRef<Verdict(Object*)> judge) {
  for (; !queue_.empty(); queue_.pop_front()) {
    Object* object = decode(queue_.front());
    const Verdict verdict = judge(object);
    if (verdict == Verdict::found) return object;
    if (verdict == Verdict::pass_by) continue;
    // A cleared reference is a stale entry, on its way out of some table. Only its links to other entries count.
    const bool is_stale = has_referent(object->shape()) && referent_of(object) == Ref::null;
    for_each_strong_slot(object, object->shape(), [&](Ref& slot) {
      if (!is_stale || (slot != Ref::null && has_referent(decode(slot)->shape()))) reach(encode(object), slot);
    });
  }
  return nullptr;
}

std::vector<Object*> HeapSearch::path_to(Object* object) const {
  std::vector<Object*> path;
  for (Ref step = encode(object); step != Ref::null; step = reached_from_.at(step)) path.push_back(decode(step));
  std::ranges::reverse(path);
  return path;
}

}  // namespace insula::vm
