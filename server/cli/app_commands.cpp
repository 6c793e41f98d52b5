#include "server/cli/app_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>
#include <vector>

#include "config/app_name.h"

namespace insula {
namespace {

using TableRow = std::array<std::string, 7>;

std::string path_of_app(const std::string& name) {
  if (!is_valid_app_name(name)) {
    throw std::runtime_error{fmt::format("{:?} is not a valid app name. {}", name, app_name_rule)};
  }
  return "/apps/" + name;
}

// A string or a whole number; `absent` if it is neither.
std::string text_at(const boost::json::value& document, std::string_view pointer, std::string_view absent = "-") {
  boost::json::error_code missing;
  const boost::json::value* found = document.find_pointer(pointer, missing);
  if (found != nullptr && found->is_string()) return std::string{found->get_string()};
  if (found != nullptr && found->is_int64()) return std::to_string(found->get_int64());
  return std::string{absent};
}

std::string mebibytes_at(const boost::json::value& document, std::string_view pointer) {
  const std::string bytes = text_at(document, pointer, "");
  return bytes.empty() ? "-" : fmt::format("{:.1f} MiB", std::stod(bytes) / (1 << 20));
}

void print_table(const std::vector<TableRow>& rows) {
  std::array<std::size_t, std::tuple_size_v<TableRow>> widths{};
  for (const TableRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const TableRow& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i) fmt::print("{:{}}  ", row[i], widths[i]);
    fmt::print("{}\n", row.back());
  }
}

}  // namespace

void AppCommands::deploy(const std::filesystem::path& bundle, const std::string& name) const {
  const AdminClient::Answer answer = client_.call("PUT", path_of_app(name), bundle);
  if (!check(answer)) return;
  const boost::json::value app = boost::json::parse(answer.body);
  fmt::print("{} version {} is serving at {}\n", name, text_at(app, "/version"), text_at(app, "/path"));
}

void AppCommands::undeploy(const std::string& name) const {
  if (check(client_.call("DELETE", path_of_app(name)))) fmt::print("{} is undeployed\n", name);
}

void AppCommands::list() const {
  const AdminClient::Answer answer = client_.call("GET", "/apps");
  if (!check(answer)) return;
  const boost::json::value document = boost::json::parse(answer.body);
  std::vector<TableRow> rows{{"NAME", "STATE", "VERSION", "PATH", "HEAP", "METASPACE", "THREADS"}};
  for (const boost::json::value& app : document.at("apps").as_array()) {
    rows.push_back({text_at(app, "/name"), text_at(app, "/state"), text_at(app, "/version"), text_at(app, "/path"),
                    mebibytes_at(app, "/usage/heap_bytes"), mebibytes_at(app, "/usage/metaspace_bytes"),
                    text_at(app, "/usage/threads")});
  }
  print_table(rows);
}

bool AppCommands::check(const AdminClient::Answer& answer) const {
  boost::json::error_code not_json;
  const boost::json::value document = boost::json::parse(answer.body, not_json);
  if (not_json && answer.status != 204) {
    throw std::runtime_error{
        fmt::format("the server's answer ({}) is not the admin API's. Is that the admin port?", answer.status)};
  }
  if (as_json_) fmt::print("{}", answer.body.empty() ? "{}\n" : answer.body);
  if (answer.status < 300) return !as_json_;
  const std::string remedy = text_at(document, "/remedy", "");
  throw std::runtime_error{text_at(document, "/detail") + (remedy.empty() ? "" : "\n  " + remedy)};
}

}  // namespace insula
