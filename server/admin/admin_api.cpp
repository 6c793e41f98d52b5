#include "server/admin/admin_api.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "server/admin/admin_token.h"
#include "server/admin/cross_site.h"
#include "server/admin/documents.h"
#include "server/admin/manager.h"
#include "server/admin/routes.h"

namespace insula {
namespace {

using RouteKind = AdminRoute::Kind;

constexpr WorkerSettings admin_workers{.max = 64, .queue = 1000, .idle_time = std::chrono::seconds{1}};
constexpr Duration time_between_stranger_warnings = std::chrono::seconds{10};

// Removes "/segment" from the front.
std::string_view take_segment(std::string_view& path) {
  const std::string_view segment = path.substr(0, path.find('/', 1));
  path.remove_prefix(segment.size());
  return segment.substr(segment.empty() ? 0 : 1);
}

bool fills(std::string_view pattern, AdminCall& call) {
  call.name.clear();
  call.item.clear();
  for (std::string_view path = call.exchange.path(); !pattern.empty() || !path.empty();) {
    const std::string_view wanted = take_segment(pattern);
    const std::string_view given = take_segment(path);
    if (wanted.starts_with('{') && !given.empty()) {
      (call.name.empty() ? call.name : call.item) = given;
    } else if (wanted != given) {
      return false;
    }
  }
  return true;
}

const AdminRoute* route_for(AdminCall& call) {
  const std::string_view method = call.exchange.method();
  for (const AdminRoute& route : admin_routes()) {
    const bool is_head_of_it = method == "HEAD" && route.method == "GET" && route.kind != RouteKind::change;
    if ((route.method == method || is_head_of_it) && fills(route.pattern, call)) return &route;
  }
  return nullptr;
}

Reply no_route(AdminCall& call) {
  std::vector<std::string_view> allowed;
  for (const AdminRoute& route : admin_routes()) {
    if (fills(route.pattern, call)) allowed.push_back(route.method);
  }
  const std::string cause = fmt::format("the admin API has no {} {}", call.exchange.method(), call.exchange.path());
  if (allowed.empty()) return problem_reply(404, cause, "Start at GET /apps. GET /openapi.yaml describes every call.");
  Reply reply = problem_reply(405, cause, fmt::format("Use {}.", fmt::join(allowed, " or ")));
  reply.fields += fmt::format("Allow: {}\r\n", fmt::join(allowed, ", "));
  return reply;
}

// Leaves in `failure` why the call failed.
Reply answer_call(const AdminRoute& route, const AdminCall& call, std::string& failure) {
  const std::string attempt = route.action.empty() ? "" : fmt::format("cannot {} {:?}: ", route.action, call.name);
  try {
    return route.answer(call);
  } catch (const BadRequest& error) {
    return problem_reply(error.status(), attempt + (failure = error.what()));
  } catch (const ExchangeError& error) {
    return problem_reply(error.kind() == ExchangeError::Kind::stalled ? 408 : 400, attempt + (failure = error.what()),
                         "Upload the bundle again.");
  } catch (const DeployError& error) {
    const auto serves = [&](const AppStatus& app) { return app.name == call.name && app.serving() != nullptr; };
    const bool reassures = route.kind == RouteKind::change && std::ranges::any_of(call.daemon.deployer.apps(), serves);
    failure = error.what();
    return problem_reply(attempt, error, reassures);
  }
}

}  // namespace

AdminApi::AdminApi(const AdminSettings& settings, std::string token, Administered daemon)
    : has_public_metrics_{settings.public_metrics},
      token_{std::move(token)},
      daemon_{std::move(daemon)},
      workers_{admin_workers, [](const std::function<void()>& work) { work(); }} {}

void AdminApi::dispatch(const std::shared_ptr<HttpExchange>& exchange) {
  AdminCall call{daemon_, *exchange};
  const AdminRoute* route = route_for(call);
  const RouteKind kind = route == nullptr ? RouteKind::question : route->kind;
  if (kind == RouteKind::change && may_be_cross_site(*exchange)) {
    return exchange->reply(problem_reply(403, "a browser may only make changes from the dashboard",
                                         "Use the dashboard, or send the token as \"Authorization: Bearer TOKEN\"."));
  }
  const bool is_public = kind == RouteKind::probe || (kind == RouteKind::scrape && has_public_metrics_);
  if (!is_public && !carries_token(exchange->field("Authorization").value_or(""), token_)) {
    return exchange->reply(refuse_stranger(*exchange));
  }
  if (route == nullptr) return exchange->reply(no_route(call));
  if (kind >= RouteKind::inquiry) return exchange->hand_to(shared_from_this());
  std::string failure;
  exchange->reply(answer_call(*route, call, failure));
}

void AdminApi::service(Exchange& exchange) {
  AdminCall call{daemon_, exchange};
  const AdminRoute& route = *route_for(call);
  std::string failure;
  const Reply reply = answer_call(route, call, failure);
  // The Manager logs its own changes, as only it knows what they are and how they went.
  if (route.kind == RouteKind::change && route.answer != run_manager_command) {
    spdlog::log(failure.empty() ? spdlog::level::info : spdlog::level::warn, "admin {}: {} {:?}: {}{}",
                exchange.remote().ip, exchange.method(), exchange.path(), reply.status,
                failure.empty() ? "" : fmt::format(" {:?}", failure));
  }
  exchange.respond(reply.status, reply.fields, reply.body.size());
  exchange.finish(reply.body, {});
}

Reply AdminApi::refuse_stranger(const Exchange& exchange) {
  if (exchange.field("Authorization") && has_passed(next_stranger_warning_)) {
    next_stranger_warning_ = deadline_in(time_between_stranger_warnings);
    spdlog::warn("admin {}: a wrong token was refused", exchange.remote().ip);
  }
  Reply refusal = problem_reply(401, "the admin token is missing or wrong",
                                "Send INSULA_ADMIN_TOKEN, or else the contents of admin-token in data_dir, as "
                                "\"Authorization: Bearer TOKEN\" or as the Basic password.");
  refusal.fields += "WWW-Authenticate: Basic realm=\"Insula\", charset=\"UTF-8\"\r\n";
  return refusal;
}

Reply AdminApi::error_reply(unsigned status, std::string_view cause) const { return problem_reply(status, cause); }

}  // namespace insula
