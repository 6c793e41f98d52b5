// insula top: the apps by their use of CPU, from the difference between two readings.
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <map>
#include <thread>

#include "server/cli/app_commands.h"
#include "server/cli/presentation.h"

namespace insula {
namespace {

// The apps of `now`, each with its "rates", the busiest first.
boost::json::array with_rates(const boost::json::value& before, const boost::json::value& now, double seconds) {
  std::map<std::string, const boost::json::value*> earlier;
  for (const auto& app : before.at("apps").as_array()) earlier[text_at(app, "/name")] = &app;
  boost::json::array apps = now.at("apps").as_array();
  for (auto& app : apps) {
    const boost::json::value* was = earlier[text_at(app, "/name")];
    const auto rate = [&](std::string_view counter) {
      const double from = was == nullptr ? 0 : number_at(*was, counter).value_or(0);
      const double to = number_at(app, counter).value_or(0);
      return (to < from ? to : to - from) / seconds;  // a new version counts from 0
    };
    app.as_object()["rates"] = {{"cpu_cores", rate("/usage/cpu_seconds")},
                                {"allocated_bytes", rate("/usage/allocated_bytes")},
                                {"requests", rate("/requests/total")},
                                {"errors", rate("/requests/errors")}};
  }
  std::stable_sort(apps.begin(), apps.end(), [](const auto& a, const auto& b) {
    return number_at(a, "/rates/cpu_cores") > number_at(b, "/rates/cpu_cores");
  });
  return apps;
}

Table top_table(const boost::json::array& apps) {
  Table rows{{"NAME", "STATE", "CPU", "REQ/S", "5XX/S", "HEAP", "LIMIT", "ALLOC/S", "METASPACE", "THREADS", "FILES"}};
  for (const auto& app : apps) {
    const auto rate = [&](const std::string& name) { return number_at(app, "/rates/" + name).value_or(0); };
    rows.push_back({text_at(app, "/name"), text_at(app, "/state"), fmt::format("{:.0f}%", 100 * rate("cpu_cores")),
                    fmt::format("{:.1f}", rate("requests")), fmt::format("{:.1f}", rate("errors")),
                    mebibytes_at(app, "/usage/heap_bytes"), mebibytes_at(app, "/limits/heap_bytes"),
                    mebibytes_at(app, "/rates/allocated_bytes"), mebibytes_at(app, "/usage/metaspace_bytes"),
                    text_at(app, "/usage/threads"), text_at(app, "/usage/open_files")});
  }
  return rows;
}

void fill_screen_with(Table rows) {
  winsize screen{};
  ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen);
  if (screen.ws_row > 2 && rows.size() >= screen.ws_row) rows.resize(screen.ws_row - 1);
  fmt::print("\x1b[H\x1b[2J");
  print_table(rows);
}

}  // namespace

void AppCommands::top(Duration interval, bool once) const {
  const bool is_live = !once && !as_json_ && ::isatty(STDOUT_FILENO) == 1;
  boost::json::value before = document_of(client_.call("GET", "/apps"));
  for (auto then = std::chrono::steady_clock::now();;) {
    std::this_thread::sleep_for(interval);
    boost::json::value reading = document_of(client_.call("GET", "/apps"));
    const auto now = std::chrono::steady_clock::now();
    const boost::json::array apps = with_rates(before, reading, std::chrono::duration<double>{now - then}.count());
    if (as_json_) return fmt::print("{}\n", boost::json::serialize(boost::json::object{{"apps", apps}}));
    if (!is_live) return print_table(top_table(apps));
    fill_screen_with(top_table(apps));
    before = std::move(reading);
    then = now;
  }
}

}  // namespace insula
