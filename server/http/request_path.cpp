#include "server/http/request_path.h"

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <charconv>

#include "server/http/request_head.h"

namespace insula {
namespace {

[[noreturn]] void refuse_path(const char* cause) {
  throw BadRequest{400, std::string{"the request's target "} + cause};
}

bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (const char* next = text.begin(); next != text.end();) {
    const utf::code_point decoded = utf::utf_traits<char>::decode(next, text.end());
    if (decoded == utf::illegal || decoded == utf::incomplete) return false;
  }
  return true;
}

std::string decode_segment(std::string_view encoded) {
  std::string decoded;
  for (std::size_t i = 0; i < encoded.size(); ++i) {
    auto byte = static_cast<unsigned char>(encoded[i]);
    if (byte == '%') {
      const std::string_view digits = encoded.substr(i + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) {
        refuse_path("has a '%' without two hexadecimal digits");
      }
      i += 2;
    }
    if (byte == '/') refuse_path("has an encoded '/'");
    if (byte == '\\') refuse_path("has a backslash");
    if (byte < 0x20 || byte == 0x7f) refuse_path("has a control character");
    decoded += static_cast<char>(byte);
  }
  if (!is_utf8(decoded)) refuse_path("is not UTF-8");
  return decoded;
}

void append_segment(std::string& path, std::string_view raw, bool is_last) {
  const std::size_t semicolon = raw.find(';');
  const bool has_parameters = semicolon != std::string_view::npos;
  if (has_parameters) decode_segment(raw.substr(semicolon));
  const std::string name = decode_segment(raw.substr(0, semicolon));

  if (name == "." || name == "..") {
    if (name != raw) refuse_path("has a dot segment that is encoded or has parameters");
    if (name == ".") return;
    if (path.empty()) refuse_path("climbs above the root");
    path.erase(path.rfind('/'));
  } else if (!name.empty() || is_last) {
    path += '/';
    path += name;
  } else if (has_parameters) {
    refuse_path("has an empty segment with parameters");
  }
}

}  // namespace

std::string canonical_path(std::string_view target) {
  if (!target.starts_with('/')) refuse_path("does not start with '/'");
  if (target.find('#') != std::string_view::npos) refuse_path("has a fragment");
  if (std::ranges::any_of(target, [](unsigned char c) { return c > 0x7f; })) refuse_path("is not percent-encoded");

  std::string path;
  for (std::string_view rest = target.substr(0, target.find('?')); !rest.empty();) {
    const std::size_t end = std::min(rest.find('/', 1), rest.size());
    append_segment(path, rest.substr(1, end - 1), end == rest.size());
    rest.remove_prefix(end);
  }
  return path.empty() ? "/" : path;
}

}  // namespace insula
