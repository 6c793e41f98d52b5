#include "server/cli/app_commands.h"

#include <fmt/core.h>
#include <unistd.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <thread>

#include "config/app_name.h"
#include "server/cli/presentation.h"

namespace insula {
namespace {

namespace json = boost::json;

constexpr Duration log_poll_interval{250};

std::string path_of_app(const std::string& name) {
  if (!is_valid_app_name(name)) {
    throw std::runtime_error{fmt::format("{:?} is not a valid app name. {}", name, app_name_rule)};
  }
  return "/apps/" + name;
}

// One line on standard error that rewrites itself, if that is a terminal, and is gone at the end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { replace(""); }

  void show(std::uint64_t sent, std::uint64_t size) const {
    constexpr std::uint64_t width = 30;
    replace(fmt::format("[{:{}}] {:3}% of {:.1f} MiB{}", std::string(width * sent / size, '#'), width,
                        100 * sent / size, static_cast<double>(size) / (1 << 20), sent == size ? ", starting..." : ""));
  }

 private:
  void replace(const std::string& text) const {
    if (is_shown_) std::fputs(("\r\x1b[K" + text).c_str(), stderr);
  }

  const bool is_shown_ = ::isatty(STDERR_FILENO) == 1;
};

void print_outcome(const json::value& app) {
  const std::string name = text_at(app, "/name");
  if (app.at("version").is_null()) return fmt::print("{} is {}\n", name, text_at(app, "/state"));
  fmt::print("{} version {} is serving at {}\n", name, text_at(app, "/version"), text_at(app, "/path"));
}

void print_failure(const json::value& app) {
  const std::string failure = text_at(app, "/failure", "");
  if (!failure.empty()) fmt::print("\n{}: {}\n", text_at(app, "/name"), failure);
}

}  // namespace

// --- Changes ---------------------------------------------------------------------------------------------------------

void AppCommands::deploy(const std::filesystem::path& bundle, const std::string& name) const {
  const AdminClient::Answer answer = [&] {
    const ProgressLine progress;
    const AdminClient::Upload upload{bundle,
                                     [&](std::uint64_t sent, std::uint64_t size) { progress.show(sent, size); }};
    return client_.call("PUT", path_of_app(name), {}, &upload);
  }();
  if (const auto app = unprinted(answer)) print_outcome(*app);
}

void AppCommands::undeploy(const std::string& name) const {
  if (unprinted(client_.call("DELETE", path_of_app(name)))) fmt::print("{} is undeployed\n", name);
}

void AppCommands::change(const std::string& name, const std::string& action, const std::string& query) const {
  if (const auto app = unprinted(client_.call("POST", path_of_app(name) + "/" + action, query))) print_outcome(*app);
}

void AppCommands::collect() const {
  if (unprinted(client_.call("POST", "/gc"))) fmt::print("the heap is collected\n");
}

// --- Questions -------------------------------------------------------------------------------------------------------

void AppCommands::list() const {
  const auto document = unprinted(client_.call("GET", "/apps"));
  if (!document) return;
  const json::array& apps = document->at("apps").as_array();
  Table rows{{"NAME", "STATE", "VERSION", "PATH", "HEAP", "METASPACE", "THREADS"}};
  for (const json::value& app : apps) {
    rows.push_back({text_at(app, "/name"), text_at(app, "/state"), text_at(app, "/version"), text_at(app, "/path"),
                    mebibytes_at(app, "/usage/heap_bytes"), mebibytes_at(app, "/usage/metaspace_bytes"),
                    text_at(app, "/usage/threads")});
  }
  print_table(rows);
  for (const json::value& app : apps) print_failure(app);
}

void AppCommands::show(const std::string& name) const {
  const auto app = unprinted(client_.call("GET", path_of_app(name)));
  if (!app) return;
  print_outcome(*app);
  print_failure(*app);

  Table versions{{"VERSION", "STATE", "DEPLOYED", "SIZE"}};
  for (const char* list : {"history", "versions"}) {
    for (const json::value& version : app->at(list).as_array()) {
      versions.push_back({text_at(version, "/number"), text_at(version, "/state", "kept"),
                          text_at(version, "/deployed_at"), mebibytes_at(version, "/bundle_bytes")});
    }
  }
  fmt::print("\n");
  print_table(versions);

  Table resources{{"RESOURCE", "IN USE", "LIMIT", "HITS"}};
  for (const std::string resource : {"heap", "metaspace", "direct_memory"}) {
    resources.push_back({resource, mebibytes_at(*app, "/usage/" + resource + "_bytes"),
                         mebibytes_at(*app, "/limits/" + resource + "_bytes"),
                         text_at(*app, "/usage/limit_hits/" + resource)});
  }
  for (const std::string resource : {"threads", "open_files"}) {
    resources.push_back({resource, text_at(*app, "/usage/" + resource), text_at(*app, "/limits/" + resource),
                         text_at(*app, "/usage/limit_hits/" + resource)});
  }
  fmt::print("\n");
  print_table(resources);
}

void AppCommands::logs(const std::string& name, unsigned lines, bool follows) const {
  for (std::string query = fmt::format("tail={}", lines);;) {
    const AdminClient::Answer answer = client_.call("GET", path_of_app(name) + "/logs", query);
    if (!answer.body.empty() || !follows) print_text(answer);
    if (!follows || std::fflush(stdout) != 0) return;
    query = "after=" + answer.log_cursor;
    if (answer.body.size() < mib(1).count) std::this_thread::sleep_for(log_poll_interval);
  }
}

void AppCommands::threads(const std::string& name) const {
  print_text(client_.call("GET", path_of_app(name) + "/threads"));
}

void AppCommands::which(const std::string& name, const std::string& class_name) const {
  const auto origin = unprinted(client_.call("GET", path_of_app(name) + "/classes/" + class_name));
  if (!origin) return;
  Table rows{{"COPY", "LOADER", "SOURCE"}, {"used", text_at(*origin, "/loader"), text_at(*origin, "/source")}};
  for (const json::value& copy : origin->at("shadows").as_array()) {
    rows.push_back({"shadowed", text_at(copy, "/loader"), text_at(copy, "/source")});
  }
  print_table(rows);
}

void AppCommands::leaks() const {
  const auto document = unprinted(client_.call("GET", "/leaks"));
  if (!document) return;
  const json::array& leaks = document->at("leaks").as_array();
  if (leaks.empty()) fmt::print("no stopped version was held in memory\n");
  for (const json::value& leak : leaks) {
    fmt::print("{} version {} held {} after it had stopped, through:\n", text_at(leak, "/app"),
               text_at(leak, "/version"), mebibytes_at(leak, "/bytes"));
    for (const json::value& step : leak.at("path").as_array()) fmt::print("    {}\n", text_at(step, ""));
    fmt::print("  {}\n\n", text_at(leak, "/remedy"));
  }
}

// --- Answers ---------------------------------------------------------------------------------------------------------

json::value AppCommands::document_of(const AdminClient::Answer& answer) const {
  json::error_code not_json;
  json::value document = answer.status == 204 ? json::object{} : json::parse(answer.body, not_json);
  if (not_json) {
    throw std::runtime_error{
        fmt::format("the server's answer is not the admin API's ({} {:?}). Is that the admin port?", answer.status,
                    answer.body.substr(0, std::min(answer.body.find('\n'), 80UL)))};
  }
  if (answer.status < 300) return document;
  if (as_json_) fmt::print("{}", answer.body);
  const std::string remedy = text_at(document, "/remedy", "");
  throw std::runtime_error{text_at(document, "/detail") + (remedy.empty() ? "" : "\n  " + remedy)};
}

std::optional<json::value> AppCommands::unprinted(const AdminClient::Answer& answer) const {
  json::value document = document_of(answer);
  if (!as_json_) return document;
  fmt::print("{}", answer.body.empty() ? "{}\n" : answer.body);
  return std::nullopt;
}

void AppCommands::print_text(const AdminClient::Answer& answer) const {
  if (answer.status >= 300) document_of(answer);
  if (as_json_) {
    fmt::print("{}\n", json::serialize(json::object{{"text", boost::locale::conv::utf_to_utf<char>(answer.body)}}));
  } else {
    fmt::print("{}", ::isatty(STDOUT_FILENO) == 1 ? printable(answer.body) : answer.body);
  }
}

}  // namespace insula
