#include "heap/phases/references.h"

#include "heap/barrier.h"
#include "heap/memory/spaces.h"
#include "heap/scanning.h"
#include "model/arena.h"

namespace insula::vm {
namespace {

// What caches are tuned for, as it is HotSpot's default.
constexpr std::int64_t soft_milliseconds_per_free_mib = 1000;

constexpr std::size_t references_per_step = 1024;

}  // namespace

void References::set_clock(std::chrono::milliseconds now, std::size_t free_bytes) {
  clock_ = now.count();
  soft_lifetime_ = static_cast<std::int64_t>(free_bytes / MiB) * soft_milliseconds_per_free_mib;
}

bool References::should_cut_soft(Object* reference, Cut cut) const {
  if (cut == Cut::all || clock_ - reference->at<std::int64_t>(fields_.timestamp) > soft_lifetime_) return true;
  if (regions_.of(reference).space->tenant.sheds_caches) return true;
  if (cut != Cut::for_retired) return false;
  Object* const referent = decode(load_racily(referent_of(reference)));
  return belongs_to_retired(reference) || (referent != nullptr && belongs_to_retired(referent));
}

bool References::belongs_to_retired(Object* object) const {
  const auto is_retired = [](const Arena* arena) { return arena != nullptr && arena->tenant().retired; };
  const Shape& shape = object->shape();
  return regions_.of(object).space->tenant.retired || is_retired(shape.arena) ||
         (shape.layout == Shape::Layout::arena_holder && is_retired(object->at<Arena*>(shape.special_offset)));
}

void References::add_pending(Object* reference) {
  store_reference(reference->at<Ref>(fields_.discovered), pending_);
  pending_ = encode(reference);
}

bool Discovery::discover(Object* reference) {
  const ReferenceFields& fields = references_.fields_;
  if (fields.discovered == 0) return false;  // the VM has not got as far as java.lang.ref
  switch (reference->shape().layout) {
    case Shape::Layout::final_reference:
      if (reference->at<Ref>(fields.next) != Ref::null) return false;
      final_.push_back(reference);
      return true;
    case Shape::Layout::phantom_reference:
      phantom_.push_back(reference);
      return true;
    case Shape::Layout::soft_reference:
      if (!references_.should_cut_soft(reference, cut_)) return false;
      [[fallthrough]];
    default:
      weak_.push_back(reference);
      return true;
  }
}

void Discovery::absorb(Discovery& other) {
  for (const auto list : {&Discovery::weak_, &Discovery::final_, &Discovery::phantom_}) {
    std::ranges::copy(std::exchange(other.*list, {}), std::back_inserter(this->*list));
  }
}

bool Discovery::preclean(Trace& trace) {
  std::size_t left = references_per_step;
  std::size_t* done = precleaned_.data();
  for (std::vector<Object*>* list : {&weak_, &final_, &phantom_}) {
    for (; *done < list->size() && left != 0; --left) {
      Ref referent = load_racily(referent_of((*list)[*done]));
      if (referent != Ref::null && trace.fate_of(referent) == Fate::dead) {
        ++*done;
      } else {
        (*list)[*done] = list->back();
        list->pop_back();
      }
    }
    ++done;
  }
  return left == 0;
}

// Weak references are cleared before finalizers revive anything, and phantom ones after. What is revived may hold
// further references of any kind.
void Discovery::process(Trace& trace) {
  while (!weak_.empty() || !final_.empty()) {
    clear_dead(weak_, trace);
    revive_finalizable(trace);
  }
  clear_dead(phantom_, trace);
}

void Discovery::clear_dead(std::vector<Object*>& references, Trace& trace) {
  for (Object* reference : std::exchange(references, {})) {
    Ref& referent = referent_of(reference);
    if (referent == Ref::null || trace.fate_of(referent) != Fate::dead) continue;
    referent = Ref::null;
    references_.add_pending(reference);
  }
}

// All are judged before any is revived: objects that die together are finalized together.
void Discovery::revive_finalizable(Trace& trace) {
  std::vector<Object*> found;
  for (Object* reference : std::exchange(final_, {})) {
    Ref& next = reference->at<Ref>(references_.fields_.next);
    Ref& referent = referent_of(reference);
    if (next != Ref::null || referent == Ref::null || trace.fate_of(referent) != Fate::dead) continue;
    next = encode(reference);
    references_.add_pending(reference);
    found.push_back(reference);
  }
  for (Object* reference : found) trace.revive(referent_of(reference));
}

}  // namespace insula::vm
