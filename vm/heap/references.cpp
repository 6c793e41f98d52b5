#include "heap/references.h"

#include "heap/barrier.h"
#include "heap/scanning.h"
#include "heap/spaces.h"
#include "model/arena.h"

namespace insula::vm {
namespace {

// What caches are tuned for, as it is HotSpot's default.
constexpr std::int64_t soft_milliseconds_per_free_mib = 1000;

}  // namespace

void References::begin(Cut cut, std::size_t free_bytes) {
  cut_ = cut;
  soft_lifetime_ = static_cast<std::int64_t>(free_bytes / MiB) * soft_milliseconds_per_free_mib;
}

bool References::discover(Object* reference) {
  if (fields_.discovered == 0) return false;  // the VM has not got as far as java.lang.ref
  switch (reference->shape().layout) {
    case Shape::Layout::final_reference:
      if (reference->at<Ref>(fields_.next) != Ref::null) return false;
      final_.push_back(reference);
      return true;
    case Shape::Layout::phantom_reference:
      phantom_.push_back(reference);
      return true;
    case Shape::Layout::soft_reference:
      if (!should_cut_soft(reference)) return false;
      [[fallthrough]];
    default:
      weak_.push_back(reference);
      return true;
  }
}

// Weak references are cleared before finalizers revive anything, and phantom ones after. What is revived may hold
// further references of any kind.
void References::process(Trace& trace) {
  while (!weak_.empty() || !final_.empty()) {
    clear_dead(weak_, trace);
    revive_finalizable(trace);
  }
  clear_dead(phantom_, trace);
}

bool References::should_cut_soft(Object* reference) const {
  if (cut_ == Cut::all || clock_ - reference->at<std::int64_t>(fields_.timestamp) > soft_lifetime_) return true;
  if (regions_.of(reference).space->tenant.sheds_caches) return true;
  return cut_ == Cut::for_retired &&
         (belongs_to_retired(reference) || belongs_to_retired(decode(referent_of(reference))));
}

bool References::belongs_to_retired(Object* object) const {
  const auto is_retired = [](const Arena* arena) { return arena != nullptr && arena->tenant().retired; };
  const Shape& shape = object->shape();
  return regions_.of(object).space->tenant.retired || is_retired(shape.arena) ||
         (shape.layout == Shape::Layout::arena_holder && is_retired(object->at<Arena*>(shape.special_offset)));
}

void References::clear_dead(std::vector<Object*>& references, Trace& trace) {
  for (Object* reference : std::exchange(references, {})) {
    Ref& referent = referent_of(reference);
    if (referent == Ref::null || trace.fate_of(referent) != Fate::dead) continue;
    referent = Ref::null;
    add_pending(reference);
  }
}

// All are judged before any is revived: objects that die together are finalized together.
void References::revive_finalizable(Trace& trace) {
  std::vector<Object*> found;
  for (Object* reference : std::exchange(final_, {})) {
    Ref& next = reference->at<Ref>(fields_.next);
    if (next != Ref::null || trace.fate_of(referent_of(reference)) != Fate::dead) continue;
    next = encode(reference);
    add_pending(reference);
    found.push_back(reference);
  }
  for (Object* reference : found) trace.revive(referent_of(reference));
}

void References::add_pending(Object* reference) {
  store_reference(reference->at<Ref>(fields_.discovered), pending_);
  pending_ = encode(reference);
}

}  // namespace insula::vm
