#include "server/daemon.h"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "config/quantities.h"
#include "deploy/deployer.h"
#include "server/admin/admin_api.h"
#include "server/admin/admin_token.h"
#include "server/hosting/java_app_host.h"
#include "server/http/http_server.h"

namespace insula {
namespace {

// For the last responses to leave, and again for Java's shutdown hooks.
constexpr Duration shutdown_patience = std::chrono::seconds{10};

void prepare_process() {
  spdlog::set_default_logger(spdlog::stderr_color_mt("insula"));
  spdlog::set_pattern("%Y-%m-%dT%T.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);

  // These come with an error from the call that caused them, which is enough. Child processes would inherit SIG_IGN.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) {});

  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

// I/O threads only parse heads, so one keeps several cores' workers busy.
unsigned io_threads_for_apps() { return std::clamp(std::thread::hardware_concurrency() / 4, 1U, 4U); }

}  // namespace

void run_daemon(Configuration configuration) {
  Settings& settings = configuration.settings;
  settings.data_dir = std::filesystem::absolute(settings.data_dir);
  settings.shared_lib = std::filesystem::absolute(settings.shared_lib);
  prepare_process();
  StopSignals stop_signals;

  // All that can fail comes before the first line of the log, cheapest first.
  const std::filesystem::path java_home = vm::java_home();
  BundleStore store{settings.data_dir};
  std::string token = claim_admin_token(settings.data_dir);
  HttpServer app_server{settings.listen, settings.http, io_threads_for_apps()};
  HttpServer admin_server{settings.admin.listen, settings.http, 1};
  std::unique_ptr<ServletEngine> engine;
  const JavaVm java{settings.vm, servlet_engine_vm_options(settings),
                    [&](JNIEnv* env) { engine = start_servlet_engine(env, settings); }};

  Router router;
  RequestMetricsByApp request_metrics;
  JavaAppHost host{java, *engine, router, app_server.loop(), request_metrics};
  Deployer deployer{settings, store, host};
  const MetricsPage metrics{java, deployer, request_metrics};
  const auto admin = std::make_shared<AdminApi>(settings, std::move(token), deployer, java, metrics);

  for (const std::string& warning : configuration.warnings) spdlog::warn(warning);
  app_server.start(router);
  admin_server.start(*admin);
  spdlog::info("Insula {} on the class library of {}, with data in {}", INSULA_VERSION, java_home.string(),
               settings.data_dir.string());
  spdlog::info("apps at http://{}, admin API at http://{}", to_string(app_server.address()),
               to_string(admin_server.address()));
  std::thread{[&] { deployer.start_stored_apps(); }}.detach();

  stop_signals.wait();
  spdlog::info("shutting down; a second signal ends the process at once");
  app_server.stop_accepting();
  deployer.shut_down();
  admin_server.stop_accepting();
  const Deadline deadline = deadline_in(shutdown_patience);
  for (HttpServer* server : {&app_server, &admin_server}) {
    server->wait_until_closed(deadline);
    server->loop().stop();
  }
  spdlog::info("stopped");
  java.exit(shutdown_patience);  // nothing above is destroyed: an app's threads may still be using it
}

}  // namespace insula
