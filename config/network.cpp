#include "config/network.h"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>

namespace insula {

std::optional<Network> parse_network(std::string_view text) {
  const std::string ip{text.substr(0, text.find('/'))};
  const bool is_v4 = ip.find(':') == std::string::npos;
  Network network;
  if (::inet_pton(AF_INET6, ((is_v4 ? "::ffff:" : "") + ip).c_str(), network.address.data()) != 1) return std::nullopt;
  if (ip.size() == text.size()) return network;

  const unsigned width = is_v4 ? 32 : 128;
  unsigned bits = 0;
  const auto [end, error] = std::from_chars(text.begin() + ip.size() + 1, text.end(), bits);
  if (error != std::errc{} || end != text.end() || bits > width) return std::nullopt;
  network.prefix_bits -= width - bits;
  return network;
}

bool is_within(std::string_view ip, const Network& network) {
  const std::optional<Network> host = parse_network(ip);
  if (!host) return false;
  for (unsigned bit = 0; bit < network.prefix_bits; bit += 8) {
    const unsigned ignored = 8 - std::min(8U, network.prefix_bits - bit);
    if ((host->address[bit / 8] ^ network.address[bit / 8]) >> ignored != 0) return false;
  }
  return true;
}

bool is_loopback(std::string_view host) {
  return host == "localhost" || is_within(host, parse_network("127.0.0.0/8").value()) ||
         is_within(host, parse_network("::1").value());
}

}  // namespace insula
