#include "server/daemon.h"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "deploy/deployer.h"
#include "deploy/watched_folder.h"
#include "server/admin/admin_api.h"
#include "server/admin/admin_token.h"
#include "server/hosting/java_app_host.h"
#include "server/metrics/metrics_page.h"
#include "server/ports.h"

namespace insula {
namespace {

// For the last responses to leave, and again for Java's shutdown hooks.
constexpr Duration shutdown_patience = std::chrono::seconds{10};
constexpr Duration watch_interval = std::chrono::seconds{1};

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

void make_paths_absolute(Settings& settings) {
  settings.data_dir = std::filesystem::absolute(settings.data_dir);
  settings.shared_lib = std::filesystem::absolute(settings.shared_lib);
}

// Whether they differ in more than a reload can apply.
bool needs_restart(const Settings& running, Settings wanted) {
  wanted.apps = running.apps;
  wanted.app_defaults = running.app_defaults;
  wanted.bundles = running.bundles;
  if (wanted.tls && running.tls) wanted.tls = running.tls;
  if (wanted.admin.tls && running.admin.tls) wanted.admin.tls = running.admin.tls;
  return wanted != running;
}

void reload_configuration(const Configuration& running, Ports& ports, Deployer& deployer) {
  try {
    Configuration fresh = running.file.empty() ? running : read_configuration(running.file);
    make_paths_absolute(fresh.settings);
    ports.load_certificates(fresh.settings);
    deployer.reconfigure(fresh.settings);
    for (const std::string& warning : fresh.warnings) spdlog::warn(warning);
    if (needs_restart(running.settings, fresh.settings)) {
      spdlog::warn("changes other than to apps, app_defaults, bundles and certificates wait for a restart");
    }
    spdlog::info("the configuration is reloaded");
  } catch (const std::runtime_error& error) {
    spdlog::error("the configuration is not reloaded, and stays as it was: {}", error.what());
  }
}

void start_apps(Deployer& deployer, std::optional<WatchedFolder>& watched, std::atomic<bool>& have_started) {
  deployer.start_stored_apps();
  if (watched) watched->scan();
  have_started = true;
  while (watched && !deployer.is_shutting_down()) {
    std::this_thread::sleep_for(watch_interval);
    watched->scan();
  }
}

}  // namespace

void run_daemon(Configuration configuration) {
  Settings& settings = configuration.settings;
  make_paths_absolute(settings);
  prepare_process();
  Signals signals;

  // All that can fail comes before the first line of the log, cheapest first. Clients can connect from the moment that
  // the ports are taken, and wait.
  const std::filesystem::path java_home = vm::java_home();
  BundleStore store{settings.data_dir};
  std::string token = claim_admin_token(settings.data_dir);
  Ports ports{settings};
  std::unique_ptr<ServletEngine> engine;
  const JavaVm java{settings.vm, servlet_engine_vm_options(settings),
                    [&](JNIEnv* env) { engine = start_servlet_engine(env, settings); }};

  Router router;
  RequestMetricsByApp request_metrics;
  JavaAppHost host{java, *engine, router, ports.apps.loop(), request_metrics};
  Deployer deployer{settings, store, host};
  std::optional<WatchedFolder> watched;
  if (settings.watch_dir) watched.emplace(*settings.watch_dir, deployer, store);
  std::atomic<bool> have_started = false;
  const MetricsPage metrics{java, deployer, request_metrics, ports.apps};
  const auto admin = std::make_shared<AdminApi>(
      settings.admin, std::move(token),
      Administered{deployer, store, java, metrics, request_metrics, [&] { return have_started && deployer.is_ready(); },
                   [&] { ports.reload_certificates(); }});

  for (const std::string& warning : configuration.warnings) spdlog::warn(warning);
  ports.apps.start(router);
  ports.admin.start(*admin);
  spdlog::info("Insula {} on the class library of {}, with data in {}", INSULA_VERSION, java_home.string(),
               settings.data_dir.string());
  spdlog::info("apps at {}, admin API at {}", ports.apps.url(), ports.admin.url());
  std::thread{[&] { start_apps(deployer, watched, have_started); }}.detach();

  signals.wait_for_stop([&] { reload_configuration(configuration, ports, deployer); });
  spdlog::info("shutting down; a second signal ends the process at once");
  ports.apps.stop_accepting();
  deployer.shut_down();
  ports.close(deadline_in(shutdown_patience));
  spdlog::info("stopped");
  java.exit(shutdown_patience);  // nothing above is destroyed: an app's threads may still be using it
}

}  // namespace insula
