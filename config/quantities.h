// Sizes, durations and addresses as people write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "config/settings.h"

namespace insula {

std::optional<Bytes> parse_bytes(std::string_view text);                   // "256m", "1.5 GiB", "4096"
std::optional<Duration> parse_duration(std::string_view text);             // "30s", "250ms", "5m", "1h"
std::optional<ListenAddress> parse_listen_address(std::string_view text);  // "127.0.0.1:8080", "[::]:8080"

std::string to_string(Bytes size);
std::string to_string(Duration time);
std::string to_string(const ListenAddress& address);

}  // namespace insula
