#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace insula {

std::filesystem::path admin_token_file(const std::filesystem::path& data_dir);

// INSULA_ADMIN_TOKEN, else what the file in `data_dir` holds, if that can be read.
std::optional<std::string> find_admin_token(const std::filesystem::path& data_dir);

// For the daemon: makes the file if there is no token yet, and takes the variable out of the environment, which apps
// and their child processes see. Throws std::runtime_error, with one line for the operator.
std::string claim_admin_token(const std::filesystem::path& data_dir);

// Whether an Authorization field carries `token`: as a Bearer token, or as the Basic password of any user.
bool carries_token(std::string_view authorization, std::string_view token);

}  // namespace insula
