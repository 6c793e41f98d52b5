#include "server/admin/routes.h"

#include <fmt/core.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "config/app_name.h"
#include "server/admin/documents.h"
#include "server/admin/installed_files.h"
#include "server/admin/log_reader.h"
#include "server/admin/manager.h"
#include "server/hosting/java_vm.h"
#include "server/http/request_head.h"
#include "server/metrics/metrics_page.h"

namespace insula {
namespace {

constexpr std::uint64_t usual_log_lines = 1000;

Reply get_health(const AdminCall& /*call*/) { return text_reply("ok\n"); }

Reply get_readiness(const AdminCall& call) {
  if (call.daemon.is_ready()) return text_reply("ready\n");
  return problem_reply(503, "the apps are still starting, or the daemon is shutting down");
}

Reply get_metrics(const AdminCall& call) {
  return {200, "Content-Type: text/plain; version=0.0.4; charset=utf-8\r\n", call.daemon.metrics.text()};
}

Reply get_apps(const AdminCall& call) { return apps_reply(call.daemon.deployer.apps(), call.daemon.requests); }
Reply get_app(const AdminCall& call) {
  return app_reply(200, call.daemon.deployer.app(call.name), call.daemon.requests);
}

Reply put_app(const AdminCall& call) {
  const auto [is_new, app] = call.daemon.deployer.deploy(call.name, call.body());
  Reply reply = app_reply(is_new ? 201 : 200, app, call.daemon.requests);
  if (is_new) reply.fields += fmt::format("Location: /apps/{}\r\n", boost::replace_all_copy(call.name, "#", "%23"));
  return reply;
}

Reply delete_app(const AdminCall& call) {
  call.daemon.deployer.undeploy(call.name);
  return {204};
}

Reply post_rollback(const AdminCall& call) {
  return app_reply(200, call.daemon.deployer.roll_back(call.name, call.number("to")), call.daemon.requests);
}

template <AppStatus (Deployer::*change)(const std::string&)>
Reply post_change(const AdminCall& call) {
  return app_reply(200, (call.daemon.deployer.*change)(call.name), call.daemon.requests);
}

// The log of an app that is gone, or that never started, is the one most wanted.
Reply get_logs(const AdminCall& call) {
  const std::filesystem::path file = call.daemon.store.log_of(call.name);
  if (!is_valid_app_name(call.name) || !std::filesystem::exists(file)) call.daemon.deployer.app(call.name);
  const std::optional<std::string> after = call.parameter("after");
  LogExcerpt excerpt =
      after ? read_log_after(file, *after) : read_log_tail(file, call.number("tail").value_or(usual_log_lines));
  Reply reply = text_reply(std::move(excerpt.text));
  reply.fields += fmt::format("Log-Cursor: {}\r\n", excerpt.cursor);
  return reply;
}

Reply get_threads(const AdminCall& call) {
  std::string dump;
  call.daemon.deployer.inspect(call.name, [&](HostedApp& app, const AppVersion&) { dump = app.thread_dump(); });
  return text_reply(std::move(dump));
}

LoaderChain loaders_of(const AdminCall& call) {
  LoaderChain chain;
  call.daemon.deployer.inspect(call.name, [&](HostedApp& app, const AppVersion&) { chain = app.loaders(call.item); });
  if (chain.loaders.empty()) throw DeployError{DeployError::Kind::busy, "it does not answer", "See its threads."};
  return chain;
}

Reply get_loaders(const AdminCall& call) { return loaders_reply(loaders_of(call)); }

Reply get_class(const AdminCall& call) {
  const LoaderChain chain = loaders_of(call);
  if (!chain.copies.empty()) return class_reply(call.item, chain);
  return problem_reply(404, fmt::format("no loader of {:?} has the class {:?}", call.name, call.item),
                       "Give its binary name, such as java.util.Map$Entry.");
}

Reply get_leaks(const AdminCall& /*call*/) { return leaks_reply(vm::leaks()); }

Reply post_gc(const AdminCall& call) {
  if (call.daemon.vm.collect()) return {204};
  return problem_reply(503, "the VM has no memory for another thread", "Undeploy an app, or raise vm.heap.");
}

Reply get_dashboard(const AdminCall& call) {
  return installed_file_reply(call.name.empty() ? "index.html" : call.name);
}
Reply get_openapi(const AdminCall& /*call*/) { return installed_file_reply("openapi.yaml"); }

}  // namespace

std::span<const AdminRoute> admin_routes() {
  using enum AdminRoute::Kind;
  static constexpr std::array table{
      AdminRoute{"GET", "/healthz", probe, get_health},
      AdminRoute{"GET", "/readyz", probe, get_readiness},
      AdminRoute{"GET", "/metrics", scrape, get_metrics},
      AdminRoute{"GET", "/apps", question, get_apps},
      AdminRoute{"GET", "/apps/{name}", question, get_app, "show"},
      AdminRoute{"PUT", "/apps/{name}", change, put_app, "deploy"},
      AdminRoute{"DELETE", "/apps/{name}", change, delete_app, "undeploy"},
      AdminRoute{"POST", "/apps/{name}/rollback", change, post_rollback, "roll back"},
      AdminRoute{"POST", "/apps/{name}/stop", change, post_change<&Deployer::stop>, "stop"},
      AdminRoute{"POST", "/apps/{name}/start", change, post_change<&Deployer::start>, "start"},
      AdminRoute{"POST", "/apps/{name}/reload", change, post_change<&Deployer::reload>, "reload"},
      AdminRoute{"GET", "/apps/{name}/logs", inquiry, get_logs, "read the log of"},
      AdminRoute{"GET", "/apps/{name}/threads", inquiry, get_threads, "dump the threads of"},
      AdminRoute{"GET", "/apps/{name}/loaders", inquiry, get_loaders, "list the loaders of"},
      AdminRoute{"GET", "/apps/{name}/classes/{class}", inquiry, get_class, "look for a class in"},
      AdminRoute{"GET", "/leaks", question, get_leaks},
      AdminRoute{"POST", "/gc", change, post_gc},
      AdminRoute{"GET", "/manager/text", inquiry, run_manager_command},
      AdminRoute{"OPTIONS", "/manager/text", question, describe_manager},
      AdminRoute{"GET", "/manager/text/{command}", change, run_manager_command},
      AdminRoute{"PUT", "/manager/text/{command}", change, run_manager_command},
      AdminRoute{"OPTIONS", "/manager/text/{command}", question, describe_manager},
      AdminRoute{"GET", "/", inquiry, get_dashboard},
      AdminRoute{"GET", "/dashboard/{file}", inquiry, get_dashboard},
      AdminRoute{"GET", "/openapi.yaml", inquiry, get_openapi},
  };
  return table;
}

}  // namespace insula
