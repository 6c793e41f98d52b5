// The life of one version of an app:
//
//   starting --> serving --> draining --> stopping --> unloading --> unloaded
//      |  |                                  ^             ^
//      |  +-- started, but was not stored ---+             |
//      +----- failed to start -----------------------------+
#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace insula {

enum class VersionState { starting, serving, draining, stopping, unloading, unloaded };

constexpr bool can_move(VersionState from, VersionState to) {
  using enum VersionState;
  constexpr std::array transitions{
      std::pair{starting, serving},   std::pair{starting, stopping}, std::pair{starting, unloading},
      std::pair{serving, draining},   std::pair{draining, stopping}, std::pair{stopping, unloading},
      std::pair{unloading, unloaded},
  };
  return std::ranges::find(transitions, std::pair{from, to}) != transitions.end();
}

// Whether the version's code may be running.
constexpr bool is_live(VersionState state) { return state < VersionState::unloading; }

constexpr std::string_view name_of(VersionState state) {
  constexpr std::array names{"starting", "serving", "draining", "stopping", "unloading", "unloaded"};
  return names[static_cast<std::size_t>(state)];
}

}  // namespace insula
