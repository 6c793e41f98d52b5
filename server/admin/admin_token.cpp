#include "server/admin/admin_token.h"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

#include "deploy/files.h"
#include "server/http/fields.h"

namespace insula {
namespace {

constexpr const char* token_variable = "INSULA_ADMIN_TOKEN";

// Without the white space, or the byte-order mark, that editors and secret stores put around it.
std::optional<std::string> trimmed_token(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const std::size_t first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return std::nullopt;
  return std::string{text.substr(first, text.find_last_not_of(space) + 1 - first)};
}

std::string basic_password(std::string_view encoded) {
  std::string decoded(encoded.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(decoded.data()),
                                   reinterpret_cast<const unsigned char*>(encoded.data()), std::ssize(encoded));
  const std::size_t colon = decoded.find(':');
  if (size < 0 || colon == std::string::npos) return {};
  return decoded.substr(colon + 1, decoded.find_last_not_of('\0') - colon);  // padding decodes to zeros
}

}  // namespace

std::filesystem::path admin_token_file(const std::filesystem::path& data_dir) { return data_dir / "admin-token"; }

std::optional<std::string> find_admin_token(const std::filesystem::path& data_dir) {
  if (const char* given = std::getenv(token_variable)) {
    if (auto token = trimmed_token(given)) return token;
  }
  std::ostringstream stored;
  stored << std::ifstream{admin_token_file(data_dir)}.rdbuf();
  return trimmed_token(stored.view());
}

std::string claim_admin_token(const std::filesystem::path& data_dir) {
  const std::optional<std::string> found = find_admin_token(data_dir);
  // /proc/self/environ would go on showing it.
  if (char* given = std::getenv(token_variable)) OPENSSL_cleanse(given, std::strlen(given));
  ::unsetenv(token_variable);
  if (found) return *found;

  const std::filesystem::path file = admin_token_file(data_dir);
  if (std::filesystem::exists(file)) {
    throw std::runtime_error{file.string() + " is empty or cannot be read. Delete it to have a new token made."};
  }
  std::array<unsigned char, 24> secret{};
  if (::getentropy(secret.data(), secret.size()) != 0) throw std::runtime_error{"the system gives no random bytes"};
  std::string token = fmt::format("{:02x}", fmt::join(secret, ""));
  write_durably(file, token + "\n", 0600);
  return token;
}

bool carries_token(std::string_view authorization, std::string_view token) {
  const std::string_view scheme = authorization.substr(0, authorization.find(' '));
  std::string offered = trimmed_token(authorization.substr(scheme.size())).value_or("");
  if (equals_in_any_case(scheme, "Basic")) {
    offered = basic_password(offered);
  } else if (!equals_in_any_case(scheme, "Bearer")) {
    return false;
  }
  return offered.size() == token.size() && CRYPTO_memcmp(offered.data(), token.data(), token.size()) == 0;
}

}  // namespace insula
