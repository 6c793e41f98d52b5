#pragma once

#include <optional>
#include <string_view>

#include "config/settings.h"

namespace insula {

// "10.0.0.0/8" or "fd00::/8". A lone address is a network of one.
std::optional<Network> parse_network(std::string_view text);

// False if `ip` is not an address.
bool is_within(std::string_view ip, const Network& network);

// `host` is an address or a name.
bool is_loopback(std::string_view host);

}  // namespace insula
