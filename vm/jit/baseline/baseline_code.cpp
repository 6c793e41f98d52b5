#include "jit/baseline/baseline_code.h"

#include <algorithm>

namespace insula::vm::jit {

const Stop& BaselineLayout::stop_at(CodeOffset return_address) const {
  // The slow paths follow all the rest of the code, in the same order.
  const auto key = return_address < stops.front().slow_return ? &Stop::resume : &Stop::slow_return;
  const auto found = std::ranges::lower_bound(stops, return_address, {}, key);
  INSULA_CHECK(found != stops.end() && (*found).*key == return_address);
  return *found;
}

const BaselineLayout::Site* BaselineLayout::site_at(Bci bci) const {
  const auto found = std::ranges::lower_bound(sites, bci, {}, &Site::bci);
  return found != sites.end() && found->bci == bci ? &*found : nullptr;
}

CodeOffset BaselineLayout::entry_at(Bci bci) const {
  const auto found = std::ranges::lower_bound(entries, bci, {}, &Entry::bci);
  INSULA_CHECK(found != entries.end() && found->bci == bci);
  return found->offset;
}

}  // namespace insula::vm::jit
