// Invariants. A failed one is our own bug; bad input never ends up here.
#pragma once

#include <source_location>
#include <string_view>

namespace insula::vm {

#ifdef NDEBUG
inline constexpr bool debug_build = false;
#else
inline constexpr bool debug_build = true;
#endif

[[noreturn, gnu::cold]] void fatal(std::string_view message,
                                   std::source_location where = std::source_location::current());

}  // namespace insula::vm

// Holds in every build.
#define INSULA_CHECK(condition) ((condition) ? void() : ::insula::vm::fatal("check failed: " #condition))

// Evaluated in debug builds only.
#define INSULA_ASSERT(condition) (::insula::vm::debug_build ? INSULA_CHECK(condition) : void())
