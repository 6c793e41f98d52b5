#include "config/app_name.h"

#include <algorithm>

namespace insula {
namespace {

constexpr std::string_view version_mark = "##";

std::string_view without_version(std::string_view name) { return name.substr(0, name.find(version_mark)); }

}  // namespace

bool is_valid_app_name(std::string_view name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.#";
  constexpr auto none = std::string_view::npos;
  if (name.empty() || name.size() > 128 || name.find_first_not_of(allowed) != none) return false;
  return name.front() != '.' && name.front() != '#' && name.back() != '#' && name.find("#.") == none &&
         parallel_version_of(name).find('#') == none;
}

std::string context_path_of(std::string_view name) {
  if (without_version(name) == "ROOT") return {};
  std::string path = "/";
  path += without_version(name);
  std::ranges::replace(path, '#', '/');
  return path;
}

std::string parallel_version_of(std::string_view name) {
  const std::size_t mark = name.find(version_mark);
  return mark == std::string_view::npos ? std::string{} : std::string{name.substr(mark + version_mark.size())};
}

std::string app_name_for(std::string_view context_path, std::string_view parallel_version) {
  if (context_path.starts_with('/')) context_path.remove_prefix(1);
  if (context_path.ends_with('/')) context_path.remove_suffix(1);
  std::string name{context_path.empty() ? "ROOT" : context_path};
  std::ranges::replace(name, '/', '#');
  if (!parallel_version.empty()) name.append(version_mark).append(parallel_version);
  return name;
}

}  // namespace insula
