#include "jit/profile.h"

#include "jit/code/optimized_code.h"
#include "jit/method_profile.h"
#include "model/arena.h"

namespace insula::vm {

jit::OptimizedCode* MethodProfile::code_for_loop(Bci loop) const {
  jit::OptimizedCode* code = optimized_loops;
  while (code != nullptr && code->loop != loop) code = code->next_for_loop;
  return code;
}

void MethodProfile::forget_dead_classes() {
  if (!baseline.layout) return;
  for (const jit::BaselineLayout::Site& place : baseline.layout->sites) {
    if (!has_type_counts(place.type)) continue;
    auto& types = site<jit::TypeCounts>(place);
    for (const unsigned row : {0, 1}) {
      const Class* klass = class_with_id(types.classes[row]);
      if (klass == nullptr || klass->arena->is_marked()) continue;
      types.classes[row] = ClassId::none;
      types.counts[row] = 0;
      if (place.type == jit::SiteType::virtual_call) site<jit::VirtualCallSite>(place).targets[row] = nullptr;
    }
  }
}

namespace jit {
namespace {

const BaselineLayout::Site* find_site(const MethodProfile* profile, Bci bci) {
  return profile != nullptr && profile->baseline.layout ? profile->baseline.layout->site_at(bci) : nullptr;
}

}  // namespace

bool Profile::has_counts() const { return invocations() != 0 || loop_iterations() != 0; }
std::uint32_t Profile::invocations() const { return profile_ != nullptr ? profile_->calls.total() : 0; }
std::uint32_t Profile::loop_iterations() const { return profile_ != nullptr ? profile_->loops.total() : 0; }

BranchProfile Profile::branch(Bci bci) const {
  const BaselineLayout::Site* place = find_site(profile_, bci);
  if (place == nullptr) return {};
  const auto& site = profile_->site<BranchSite>(*place);
  return {site.taken, site.not_taken};
}

std::uint32_t Profile::case_count(Bci bci, unsigned index) const {
  const BaselineLayout::Site* place = find_site(profile_, bci);
  return place != nullptr ? (&profile_->site<std::uint32_t>(*place))[index] : 0;
}

std::uint32_t Profile::call_count(Bci bci) const {
  const BaselineLayout::Site* place = find_site(profile_, bci);
  if (place == nullptr) return 0;
  return place->type == SiteType::virtual_call ? types(bci).total() : profile_->site<DirectCallSite>(*place).count;
}

TypeProfile Profile::types(Bci bci) const {
  const BaselineLayout::Site* place = find_site(profile_, bci);
  if (place == nullptr || !has_type_counts(place->type)) return {};
  const auto& site = profile_->site<TypeCounts>(*place);
  TypeProfile result{.others = site.others, .null_seen = site.null_seen != 0};
  for (const unsigned row : {0, 1}) {
    if (Class* klass = class_with_id(site.classes[row])) result.rows[row] = {klass, std::max(site.counts[row], 1U)};
  }
  auto& [first, second] = result.rows;
  if (first.klass == second.klass) first.count += std::exchange(second, {}).count;  // two threads met it at once
  if (first.count < second.count) std::swap(first, second);
  return result;
}

bool Profile::has_thrown(Bci bci) const { return profile_ != nullptr && profile_->has_seen(bci, Incident::thrown); }
bool Profile::has_trapped(Bci bci, Trap trap) const { return profile_ != nullptr && profile_->has_seen(bci, trap); }

std::uint32_t Profile::optimized_size() const {
  const OptimizedCode* code = profile_ != nullptr ? profile_->optimized.load() : nullptr;
  return code != nullptr ? code->size : 0;
}

}  // namespace jit
}  // namespace insula::vm
