// Reads an app's log while it is written and rotated. A follower keeps the cursor, so the daemon keeps nothing for it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "config/settings.h"

namespace insula {

inline constexpr Bytes max_log_excerpt = mib(4);

struct LogExcerpt {
  std::string text;
  std::string cursor;  // where it ends
};

// A log that does not exist is empty.
LogExcerpt read_log_tail(const std::filesystem::path& file, std::uint64_t lines);
// Throws BadRequest if `cursor` is none.
LogExcerpt read_log_after(const std::filesystem::path& file, const std::string& cursor);

}  // namespace insula
