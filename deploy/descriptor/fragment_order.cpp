#include "deploy/descriptor/fragment_order.h"

#include <algorithm>
#include <numeric>

#include "deploy/deploy_error.h"

namespace insula::descriptor {
namespace {

using Positions = std::vector<std::size_t>;

bool lists(const Names& names, const std::string& name) {
  return !name.empty() && std::ranges::find(names, name) != names.end();
}

Positions absolute_order(const Names& wanted, const std::vector<Descriptor>& fragments) {
  Positions order;
  for (const std::string& name : wanted) {
    for (std::size_t at = 0; at < fragments.size(); ++at) {
      const std::string& own = fragments[at].fragment_name;
      const bool meant = name == other_fragments ? !lists(wanted, own) : name == own;
      if (meant && std::ranges::find(order, at) == order.end()) order.push_back(at);
    }
  }
  return order;
}

// Takes the fragments that come before the others, then the plain ones, then those that come after the others; each
// is preceded by those that are named to precede it.
class RelativeOrder {
 public:
  explicit RelativeOrder(const std::vector<Descriptor>& fragments) : fragments_(fragments), visits_(fragments.size()) {}

  Positions solve() {
    // The first pass finds cycles, and settles each fragment's group after those of its predecessors.
    Positions all(fragments_.size());
    std::iota(all.begin(), all.end(), 0);
    for (const std::size_t at : all) place(at);
    std::ranges::stable_sort(all, {}, [&](std::size_t at) { return visits_[at].group; });

    order_.clear();
    for (Visit& visit : visits_) visit.state = State::unseen;
    for (const std::size_t at : all) place(at);
    return order_;
  }

 private:
  enum class Group { first, middle, last };
  enum class State { unseen, open, placed };

  struct Visit {
    State state = State::unseen;
    Group group = Group::middle;
  };

  void place(std::size_t at) {
    const Descriptor& fragment = fragments_[at];
    Visit& visit = visits_[at];
    if (visit.state == State::placed) return;
    if (visit.state == State::open) {
      throw DeployError(DeployError::Kind::bad_bundle, fragment.origin + ": its <ordering> is part of a cycle",
                        "Break the cycle, or put an <absolute-ordering> into WEB-INF/web.xml.");
    }
    visit.state = State::open;
    bool is_late = fragment.after.others;
    for (std::size_t other = 0; other < fragments_.size(); ++other) {
      if (lists(fragment.after.names, fragments_[other].fragment_name) ||
          lists(fragments_[other].before.names, fragment.fragment_name)) {
        place(other);
        is_late |= visits_[other].group == Group::last;
      }
    }
    visit = {State::placed, is_late ? Group::last : fragment.before.others ? Group::first : Group::middle};
    order_.push_back(at);
  }

  const std::vector<Descriptor>& fragments_;
  std::vector<Visit> visits_;
  Positions order_;
};

}  // namespace

std::vector<std::size_t> order_fragments(const Descriptor& web_xml, const std::vector<Descriptor>& fragments) {
  if (web_xml.absolute_ordering) return absolute_order(*web_xml.absolute_ordering, fragments);
  return RelativeOrder(fragments).solve();
}

}  // namespace insula::descriptor
