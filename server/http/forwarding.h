// What a trusted proxy says of the client, in X-Forwarded-For, -Proto, -Host and -Port.
#pragma once

#include <span>
#include <string_view>

#include "config/settings.h"
#include "server/http/request_head.h"

namespace insula {

bool is_trusted(std::string_view ip, std::span<const Network> proxies);

// For a request that came from one of `proxies`. Throws BadRequest.
void apply_forwarding(RequestHead& head, std::span<const Network> proxies);

}  // namespace insula
