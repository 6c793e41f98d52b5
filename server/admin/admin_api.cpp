#include "server/admin/admin_api.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "server/admin/admin_token.h"
#include "server/admin/documents.h"

namespace insula {
namespace {

constexpr WorkerSettings admin_workers{.max = 16, .queue = 1000, .idle_time = std::chrono::seconds{1}};
constexpr std::string_view app_prefix = "/apps/";

std::string_view without_final_slash(std::string_view path) {
  return path.ends_with('/') ? path.substr(0, path.size() - 1) : path;
}

std::string app_named_by(const Exchange& exchange) {
  return std::string{without_final_slash(exchange.path()).substr(app_prefix.size())};
}

// The path with "{name}" for the name of an app.
std::string pattern_of(const Exchange& exchange) {
  std::string path{without_final_slash(exchange.path())};
  if (!path.starts_with(app_prefix)) return path;
  return path.replace(app_prefix.size(), path.find('/', app_prefix.size()) - app_prefix.size(), "{name}");
}

Reply text_reply(std::string text) { return {200, "Content-Type: text/plain; charset=utf-8\r\n", std::move(text)}; }

}  // namespace

struct AdminApi::Route {
  enum class Kind { probe, scrape, question, change };

  std::string_view method;
  std::string_view pattern;
  Kind kind;
  Reply (AdminApi::*answer)(Exchange&);
};

std::span<const AdminApi::Route> AdminApi::routes() {
  using enum Route::Kind;
  static constexpr std::array table{
      Route{"GET", "/healthz", probe, &AdminApi::health},
      Route{"GET", "/readyz", probe, &AdminApi::readiness},
      Route{"GET", "/metrics", scrape, &AdminApi::metrics},
      Route{"GET", "/apps", question, &AdminApi::list_apps},
      Route{"GET", "/apps/{name}", question, &AdminApi::show_app},
      Route{"PUT", "/apps/{name}", change, &AdminApi::deploy},
      Route{"DELETE", "/apps/{name}", change, &AdminApi::undeploy},
      Route{"POST", "/gc", change, &AdminApi::collect},
  };
  return table;
}

AdminApi::AdminApi(const Settings& settings, std::string token, Deployer& deployer, const JavaVm& vm,
                   const MetricsPage& metrics)
    : settings_{settings},
      token_{std::move(token)},
      deployer_{deployer},
      vm_{vm},
      metrics_{metrics},
      workers_{admin_workers, [](const std::function<void()>& work) { work(); }} {}

// --- Dispatch --------------------------------------------------------------------------------------------------------

const AdminApi::Route* AdminApi::find_route(const Exchange& exchange) {
  const std::string_view method = exchange.method() == "HEAD" ? "GET" : exchange.method();
  const std::string pattern = pattern_of(exchange);
  for (const Route& route : routes()) {
    if (route.method == method && route.pattern == pattern) return &route;
  }
  return nullptr;
}

bool AdminApi::may_call(const Route* route, const Exchange& exchange) const {
  const bool is_public = route != nullptr && (route->kind == Route::Kind::probe ||
                                              (route->kind == Route::Kind::scrape && settings_.admin.public_metrics));
  return is_public || carries_token(exchange.field("Authorization").value_or(""), token_);
}

void AdminApi::dispatch(const std::shared_ptr<HttpExchange>& exchange) {
  const Route* route = find_route(*exchange);
  if (!may_call(route, *exchange)) {
    Reply refusal = problem_reply(401, "the admin token is missing or wrong",
                                  "Send INSULA_ADMIN_TOKEN, or else the contents of admin-token in data_dir, as "
                                  "\"Authorization: Bearer TOKEN\" or as the Basic password.");
    refusal.fields += "WWW-Authenticate: Basic realm=\"Insula\", charset=\"UTF-8\"\r\n";
    return exchange->reply(refusal);
  }
  if (route == nullptr) return exchange->reply(no_route(*exchange));
  if (route->kind == Route::Kind::change) return exchange->hand_to(shared_from_this());
  exchange->reply((this->*route->answer)(*exchange));
}

void AdminApi::service(Exchange& exchange) {
  const Reply reply = (this->*find_route(exchange)->answer)(exchange);
  exchange.respond(reply.status, reply.fields, reply.body.size());
  exchange.finish(reply.body, {});
}

Reply AdminApi::no_route(const Exchange& exchange) {
  std::vector<std::string> all;
  std::vector<std::string_view> allowed;
  for (const Route& route : routes()) {
    all.push_back(fmt::format("{} {}", route.method, route.pattern));
    if (route.pattern == pattern_of(exchange)) allowed.push_back(route.method);
  }
  Reply reply = problem_reply(allowed.empty() ? 404 : 405,
                              fmt::format("the admin API has no {} {}", exchange.method(), exchange.path()),
                              fmt::format("Use one of {}.", fmt::join(all, ", ")));
  if (!allowed.empty()) reply.fields += fmt::format("Allow: {}\r\n", fmt::join(allowed, ", "));
  return reply;
}

Reply AdminApi::error_reply(unsigned status, std::string_view cause) const { return problem_reply(status, cause); }

// --- Routes ----------------------------------------------------------------------------------------------------------

Reply AdminApi::health(Exchange& /*exchange*/) { return text_reply("ok\n"); }

Reply AdminApi::readiness(Exchange& /*exchange*/) {
  if (deployer_.is_ready()) return text_reply("ready\n");
  return problem_reply(503, "the stored apps are still starting, or the daemon is shutting down");
}

Reply AdminApi::metrics(Exchange& /*exchange*/) {
  return {200, "Content-Type: text/plain; version=0.0.4; charset=utf-8\r\n", metrics_.text()};
}

Reply AdminApi::list_apps(Exchange& /*exchange*/) { return apps_reply(deployer_.apps(), settings_); }

Reply AdminApi::show_app(Exchange& exchange) {
  const std::string name = app_named_by(exchange);
  try {
    return app_reply(200, deployer_.app(name), settings_);
  } catch (const DeployError& error) {
    return problem_reply(fmt::format("cannot show {:?}", name), error);
  }
}

Reply AdminApi::deploy(Exchange& exchange) {
  const std::string name = app_named_by(exchange);
  const std::string attempt = fmt::format("cannot deploy {:?}", name);
  try {
    const auto read = [&](std::span<char> into) { return exchange.read(into); };
    const auto [is_new, app] = deployer_.deploy(name, {exchange.content_length(), read});
    Reply reply = app_reply(is_new ? 201 : 200, app, settings_);
    if (is_new) reply.fields += fmt::format("Location: {}{}\r\n", app_prefix, name);
    return reply;
  } catch (const ExchangeError& error) {
    spdlog::warn("{}: {}", attempt, error.what());
    return problem_reply(error.kind() == ExchangeError::Kind::stalled ? 408 : 400,
                         fmt::format("{}: {}", attempt, error.what()), "Upload the bundle again.");
  } catch (const DeployError& error) {
    spdlog::warn("{}: {:?}", attempt, error.what());
    const auto serves = [&](const AppStatus& app) { return app.name == name && app.serving() != nullptr; };
    return problem_reply(attempt, error, std::ranges::any_of(deployer_.apps(), serves));
  }
}

Reply AdminApi::undeploy(Exchange& exchange) {
  const std::string name = app_named_by(exchange);
  try {
    deployer_.undeploy(name);
    return {204};
  } catch (const DeployError& error) {
    return problem_reply(fmt::format("cannot undeploy {:?}", name), error);
  }
}

Reply AdminApi::collect(Exchange& /*exchange*/) {
  if (vm_.collect()) return {204};
  return problem_reply(503, "the VM has no memory for another thread", "Undeploy an app, or raise vm.heap.");
}

}  // namespace insula
