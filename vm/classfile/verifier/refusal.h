// How the verifier says no, and the limits that bound its time and memory on any input.
#pragma once

#include <fmt/core.h>

#include <cstddef>

#include "classfile/bytecode.h"

namespace insula::vm {

// A table beside the code does not fit it: it names the wrong offset, or more slots than there are.
struct BadTable : BadCode {
  using BadCode::BadCode;
};

struct BadStackMap : BadCode {
  using BadCode::BadCode;
};

template <class Flaw = BadCode, class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(fmt::format_string<const Arguments&...> message,
                                                   const Arguments&... arguments) {
  throw Flaw{fmt::vformat(message, fmt::make_format_args(arguments...))};
}

// docs/verification.md sets these beside what real code needs.
namespace verifier_limits {
// A step is about one slot compared or copied. A class may take the first figure, and the second for each of its bytes.
inline constexpr std::size_t steps = std::size_t{1} << 26;
inline constexpr std::size_t steps_per_byte = 64;
// For each method.
inline constexpr std::size_t stored_slots = std::size_t{1} << 24;
inline constexpr std::size_t guarded_bytes = std::size_t{1} << 24;  // summed over its exception handlers
inline constexpr std::size_t flow_steps = std::size_t{1} << 23;
}  // namespace verifier_limits

}  // namespace insula::vm
