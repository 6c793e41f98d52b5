#include "server/cli/command_line.h"

#include <fmt/core.h>
#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdlib>
#include <cstring>
#include <span>

#include "config/config_file.h"
#include "config/quantities.h"
#include "insula/vm.h"
#include "server/admin/admin_token.h"
#include "server/cli/app_commands.h"
#include "server/daemon.h"
#include "server/http/tls.h"

namespace insula {
namespace {

struct CommandOptions {
  std::string config;
  std::string server = std::getenv("INSULA_SERVER") == nullptr ? "" : std::getenv("INSULA_SERVER");
  std::string authorities;
  std::string bundle;
  std::string name;
  std::string class_name;
  std::uint64_t version = 0;
  unsigned lines = 100;
  double interval = 1;
  bool follows = false;
  bool once = false;
  bool json = false;

  Configuration configuration() const { return config.empty() ? Configuration{} : read_configuration(config); }
};

// The JDK's own launcher parses the arguments, and loads our libjvm.so in place of its own.
[[noreturn]] void become_java(std::span<char*> arguments) {
  std::string launcher = vm::java_home() / "bin/java";
  std::string our_vm = "-XXaltjvm=" + vm::library_folder().string();
  std::vector<char*> command{launcher.data(), our_vm.data()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  command.push_back(nullptr);
  ::execv(launcher.c_str(), command.data());
  throw std::runtime_error{fmt::format("cannot run {}: {}", launcher, std::strerror(errno))};
}

void check_config(const std::string& file) {
  const Configuration configuration = read_configuration(file);
  for (const auto& tls : {configuration.settings.tls, configuration.settings.admin.tls}) {
    if (tls) [[maybe_unused]]
      const TlsIdentity loaded{*tls};
  }
  for (const std::string& warning : configuration.warnings) fmt::print(stderr, "warning: {}\n", warning);
  fmt::print("{} is valid\n", file);
}

// Told nothing, and with no daemon's data in the working folder, a client looks for the packaged daemon.
Settings client_settings(const CommandOptions& options) {
  const std::filesystem::path packaged = "/etc/insula/insula.yaml";
  const bool is_lost = options.config.empty() && !std::filesystem::exists(admin_token_file(Settings{}.data_dir));
  if (is_lost && ::access(packaged.c_str(), R_OK) == 0) return read_configuration(packaged).settings;
  return options.configuration().settings;
}

AppCommands app_commands(const CommandOptions& options) {
  const Settings settings = client_settings(options);
  std::optional<std::string> token = find_admin_token(settings.data_dir);
  if (!token) {
    throw std::runtime_error{
        fmt::format("cannot read the admin token in {}. Set INSULA_ADMIN_TOKEN, or pass the daemon's --config.",
                    admin_token_file(settings.data_dir).string())};
  }
  const AdminSettings& admin = settings.admin;
  const std::string server =
      options.server.empty() ? (admin.tls ? "https://" : "http://") + to_string(admin.listen) : options.server;
  const std::string authorities =
      options.authorities.empty() && admin.tls ? admin.tls->certificate.string() : options.authorities;
  return {{server, std::move(*token), authorities}, options.json};
}

class CommandTable {
 public:
  explicit CommandTable(CLI::App& program) : program_{program} {
    add_local_commands();
    add_changes();
    add_questions();
  }

 private:
  using Action = std::function<void(const AppCommands&)>;

  void add_local_commands() {
    CLI::App* serve = program_.add_subcommand("serve", "Run the daemon");
    serve->add_option("--config", options_.config, "A YAML file; every setting has a default")->type_name("FILE");
    serve->callback([this] { run_daemon(options_.configuration()); });

    CLI::App* check = program_.add_subcommand("check-config", "Check a configuration file");
    check->add_option("FILE", options_.config, "The YAML file")->required();
    check->callback([this] { check_config(options_.config); });

    program_.add_subcommand("java", "Run a Java program on Insula's VM, with the arguments of java");
  }

  void add_changes() {
    CLI::App* deploy = client("deploy", "Deploy a WAR or JAR, or replace a running app", [this](auto& api) {
      const std::filesystem::path bundle = options_.bundle;
      api.deploy(bundle, options_.name.empty() ? bundle.stem().string() : options_.name);
    });
    deploy->add_option("FILE", options_.bundle, "The bundle")->required()->check(CLI::ExistingFile.description(""));
    deploy->add_option("--name", options_.name, "The app's name (default: the file's, less its extension)");

    for_app("undeploy", "Stop an app and remove it", [this](auto& api) { api.undeploy(options_.name); });
    for_app("rollback", "Return to an earlier version",
            [this](auto& api) {
              api.change(options_.name, "rollback",
                         options_.version == 0 ? "" : fmt::format("to={}", options_.version));
            })
        ->add_option("--to", options_.version, "Its number (default: the one before)")
        ->check(CLI::PositiveNumber.description(""));
    for_app("stop", "Stop an app and keep it", [this](auto& api) { api.change(options_.name, "stop"); });
    for_app("start", "Start a stopped or failed app", [this](auto& api) { api.change(options_.name, "start"); });
    for_app("reload", "Replace an app with a fresh copy", [this](auto& api) { api.change(options_.name, "reload"); });
    client("gc", "Collect the heap and unload stopped versions", &AppCommands::collect);
  }

  void add_questions() {
    client("list", "List the apps", &AppCommands::list);
    for_app("show", "Show an app's versions, usage and limits", [this](auto& api) { api.show(options_.name); });

    CLI::App* top = client("top", "Watch the apps, busiest first", [this](auto& api) {
      api.top(std::chrono::ceil<Duration>(std::chrono::duration<double>{options_.interval}), options_.once);
    });
    top->add_option("--interval", options_.interval, "Seconds between readings (default: 1)")
        ->check(CLI::Range(0.1, 3600.0));
    top->add_flag("--once", options_.once, "Print one table, as when the output is no terminal");

    CLI::App* logs = for_app("logs", "Print an app's output",
                             [this](auto& api) { api.logs(options_.name, options_.lines, options_.follows); });
    logs->add_option("-n,--tail", options_.lines, "How many of its last lines (default: 100)");
    logs->add_flag("-f,--follow", options_.follows, "Go on printing what it writes");

    for_app("threads", "Print an app's stack traces", [this](auto& api) { api.threads(options_.name); });
    for_app("which", "Say where an app gets a class from",
            [this](auto& api) { api.which(options_.name, options_.class_name); })
        ->add_option("CLASS", options_.class_name, "Its binary name")
        ->required();
    client("leaks", "Say what held stopped versions in memory", &AppCommands::leaks);
  }

  CLI::App* client(const char* name, const char* purpose, Action action) {
    CLI::App* command = program_.add_subcommand(name, purpose);
    command
        ->add_option("--server", options_.server, "The admin API (default: $INSULA_SERVER, or http://127.0.0.1:8081)")
        ->type_name("URL");
    command->add_option("--config", options_.config, "The daemon's configuration, for its address and token")
        ->type_name("FILE");
    command->add_option("--cacert", options_.authorities, "A further authority to trust over HTTPS")
        ->check(CLI::ExistingFile);
    command->add_flag("--json", options_.json, "Print JSON");
    return command->callback([this, action = std::move(action)] { action(app_commands(options_)); });
  }

  CLI::App* for_app(const char* name, const char* purpose, Action action) {
    CLI::App* command = client(name, purpose, std::move(action));
    command->add_option("NAME", options_.name, "The app")->required();
    return command;
  }

  CLI::App& program_;
  CommandOptions options_;
};

}  // namespace

int run_command_line(int argc, char** argv) {
  CLI::App program{"Insula hosts many Java web applications in one VM of its own.", "insula"};
  program.set_version_flag("--version", "insula " INSULA_VERSION);
  program.require_subcommand(0, 1);
  CommandTable commands{program};
  try {
    if (argc > 1 && std::string_view{argv[1]} == "java") become_java({argv + 2, argv + argc});
    program.parse(argc, argv);
    if (!program.get_subcommands().empty()) return 0;
    fmt::print(stderr, "{}", program.help());
    return 2;
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "insula: {}\n", error.what());
    return 1;
  }
}

}  // namespace insula
