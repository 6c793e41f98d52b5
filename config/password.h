// Hashes of passwords, in the formats of crypt(3) that start with "$": yescrypt, bcrypt, SHA-512 and so on.
#pragma once

#include <string>

namespace insula {

bool is_password_hash(const std::string& text);

// Takes as long as the hash was made to.
bool password_matches(const std::string& password, const std::string& hash);

}  // namespace insula
