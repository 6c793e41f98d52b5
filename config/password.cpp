#include "config/password.h"

#include <crypt.h>

#include <memory>

namespace insula {
namespace {

// Hashes with the method and the salt of `model`. Empty if that has none.
std::string hash_like(const std::string& model, const std::string& password) {
  const auto scratch = std::make_unique<crypt_data>();
  const char* hash = crypt_rn(password.c_str(), model.c_str(), scratch.get(), sizeof(crypt_data));
  return hash == nullptr ? "" : hash;
}

}  // namespace

bool is_password_hash(const std::string& text) {
  return text.starts_with('$') && hash_like(text, "").size() == text.size();
}

bool password_matches(const std::string& password, const std::string& hash) {
  return password.find('\0') == std::string::npos && hash_like(hash, password) == hash;
}

}  // namespace insula
