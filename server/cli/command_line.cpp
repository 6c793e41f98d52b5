#include "server/cli/command_line.h"

#include <fmt/core.h>
#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstring>
#include <span>

#include "config/config_file.h"
#include "config/quantities.h"
#include "insula/vm.h"
#include "server/admin/admin_token.h"
#include "server/cli/app_commands.h"
#include "server/daemon.h"

namespace insula {
namespace {

struct CommandOptions {
  std::string config;
  std::string server;
  std::string bundle;
  std::string name;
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
  for (const std::string& warning : read_configuration(file).warnings) fmt::print(stderr, "warning: {}\n", warning);
  fmt::print("{} is valid\n", file);
}

AppCommands app_commands(const CommandOptions& options) {
  const Settings settings = options.configuration().settings;
  std::optional<std::string> token = find_admin_token(settings.data_dir);
  if (!token) {
    throw std::runtime_error{fmt::format("no admin token in {}. Set INSULA_ADMIN_TOKEN, or pass the daemon's --config.",
                                         admin_token_file(settings.data_dir).string())};
  }
  return {{options.server.empty() ? to_string(settings.admin.listen) : options.server, std::move(*token)},
          options.json};
}

CLI::App* add_client_command(CLI::App& program, CommandOptions& options, const char* name, const char* purpose) {
  CLI::App* command = program.add_subcommand(name, purpose);
  command->add_option("--server", options.server, "The admin API (default: http://127.0.0.1:8081)")->type_name("URL");
  command->add_option("--config", options.config, "The daemon's configuration, for its address and token")
      ->type_name("FILE");
  command->add_flag("--json", options.json, "Print the admin API's JSON");
  return command;
}

void add_commands(CLI::App& program, CommandOptions& options) {
  CLI::App* serve = program.add_subcommand("serve", "Run the daemon");
  serve->add_option("--config", options.config, "A YAML file; every setting has a default")->type_name("FILE");
  serve->callback([&] { run_daemon(options.configuration()); });

  CLI::App* deploy = add_client_command(program, options, "deploy", "Deploy a WAR or JAR, or replace a running app");
  deploy->add_option("FILE", options.bundle, "The bundle")->required()->check(CLI::ExistingFile.description(""));
  deploy->add_option("--name", options.name, "The app's name (default: the file's, less its extension)");
  deploy->callback([&] {
    const std::filesystem::path bundle = options.bundle;
    app_commands(options).deploy(bundle, options.name.empty() ? bundle.stem().string() : options.name);
  });

  CLI::App* undeploy = add_client_command(program, options, "undeploy", "Stop an app and remove it");
  undeploy->add_option("NAME", options.name, "The app")->required();
  undeploy->callback([&] { app_commands(options).undeploy(options.name); });

  add_client_command(program, options, "list", "List the apps")->callback([&] { app_commands(options).list(); });

  CLI::App* check = program.add_subcommand("check-config", "Check a configuration file");
  check->add_option("FILE", options.config, "The YAML file")->required();
  check->callback([&] { check_config(options.config); });

  program.add_subcommand("java", "Run a Java program on Insula's VM, with the arguments of java");
}

}  // namespace

int run_command_line(int argc, char** argv) {
  CLI::App program{"Insula hosts many Java web applications in one VM of its own.", "insula"};
  program.set_version_flag("--version", "insula " INSULA_VERSION);
  program.require_subcommand(0, 1);
  CommandOptions options;
  add_commands(program, options);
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
