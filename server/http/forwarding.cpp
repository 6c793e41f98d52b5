#include "server/http/forwarding.h"

#include <algorithm>

#include "config/network.h"
#include "server/http/fields.h"
#include "server/http/request_parser.h"

namespace insula {
namespace {

// Some proxies write "192.0.2.1:5000" or "[2001:db8::1]:5000".
std::string_view host_part(std::string_view authority) {
  if (authority.starts_with('[')) return authority.substr(0, authority.find(']') + 1);
  return std::ranges::count(authority, ':') == 1 ? authority.substr(0, authority.find(':')) : authority;
}

// Each proxy appends its peer, so whatever stands before the last untrusted address may be the client's invention.
std::optional<SocketAddress> forwarded_client(std::string_view fields, std::span<const Network> proxies) {
  std::optional<SocketAddress> client;
  for (auto hops = list_field(fields, "X-Forwarded-For"); !hops.empty(); hops.pop_back()) {
    std::string_view ip = host_part(hops.back());
    if (ip.starts_with('[')) ip = ip.substr(1, ip.size() - 2);
    if (ip.find('/') != std::string_view::npos || !parse_network(ip)) break;
    client = {std::string{ip}, 0};
    if (!is_trusted(ip, proxies)) break;
  }
  return client;
}

std::optional<std::string_view> last_item(std::string_view fields, std::string_view name) {
  const std::vector<std::string_view> items = list_field(fields, name);
  return items.empty() ? std::nullopt : std::optional{items.back()};
}

}  // namespace

bool is_trusted(std::string_view ip, std::span<const Network> proxies) {
  return std::ranges::any_of(proxies, [&](const Network& network) { return is_within(ip, network); });
}

void apply_forwarding(RequestHead& head, std::span<const Network> proxies) {
  const std::string_view fields = head.fields();
  head.client = forwarded_client(fields, proxies);
  if (const auto scheme = last_item(fields, "X-Forwarded-Proto")) {
    head.is_secure = equals_in_any_case(*scheme, "https") || equals_in_any_case(*scheme, "wss");
  }

  const std::optional<std::string_view> sent = find_field(fields, "Host");
  if (!sent) return;
  std::string host{last_item(fields, "X-Forwarded-Host").value_or(*sent)};
  if (const auto port = last_item(fields, "X-Forwarded-Port")) {
    host.resize(host_part(host).size());
    if (*port != (head.is_secure ? "443" : "80")) host.append(":").append(*port);
  }
  check_authority(host);
  head.text.replace(sent->data() - head.text.data(), sent->size(), host);
}

}  // namespace insula
