// Clients match the first line of each answer, so those are Tomcat's to the letter. Causes go on the lines below.
#include "server/admin/manager.h"

#include <spdlog/spdlog.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <boost/url/parse.hpp>
#include <map>

#include "config/app_name.h"
#include "deploy/deploy_error.h"
#include "server/hosting/java_vm.h"
#include "server/http/request_head.h"

namespace insula {
namespace {

using std::chrono::minutes;

// The text follows "FAIL - ".
class CommandFailure : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The app that a command is about.
struct ManagedContext {
  explicit ManagedContext(std::string app) : name{std::move(app)}, path{context_path_of(name)} {
    if (path.empty()) path = "/";
    const std::string version = parallel_version_of(name);
    label = version.empty() ? path : path + "##" + version;
  }

  std::string name;
  std::string path;
  std::string label;  // "/shop##2"
};

ManagedContext context_named_by(const AdminCall& call) {
  const std::string path = call.parameter("path").value_or("null");
  std::string name = app_name_for(path, call.parameter("version").value_or(""));
  if ((!path.empty() && !path.starts_with('/')) || !is_valid_app_name(name)) {
    const std::string quoted = fmt::format("{:?}", path);
    throw CommandFailure{
        fmt::format("Invalid context path [{}] was specified\nA path starts with '/', and with its version makes the "
                    "app's name, {:?}. {}",
                    quoted.substr(1, quoted.size() - 2), name, app_name_rule)};
  }
  return ManagedContext{std::move(name)};
}

// Runs `step`, and words its failure. `otherwise` is the first line for causes that have none of their own.
template <class Step>
void attempt_on(const ManagedContext& context, const std::string& otherwise, Step step) {
  try {
    step();
  } catch (const DeployError& error) {
    using enum DeployError::Kind;
    const std::string& label = context.label;
    if (error.kind() == not_found) throw CommandFailure{fmt::format("No context exists named [{}]", label)};
    if (error.kind() == exists) throw CommandFailure{fmt::format("Application already exists at path [{}]", label)};
    if (error.kind() == busy)
      throw CommandFailure{fmt::format("The application [{}] is already being serviced", label)};
    throw CommandFailure{fmt::format("{}\n{}\n{}", otherwise, error.what(), error.remedy())};
  }
}

// --- Changes ---------------------------------------------------------------------------------------------------------

// A path on the server, or a URL of one: "file:/a.war", or "jar:file:/a.war!/".
std::filesystem::path file_named(std::string_view war) {
  if (war.starts_with("jar:") && war.ends_with("!/")) war = war.substr(4, war.size() - 6);
  if (!war.starts_with("file:")) return war;
  const auto url = boost::urls::parse_uri(war);
  return url && !url->has_fragment() ? url->path() : std::string{war.substr(war.find(':') + 1)};
}

std::string manager_deploy(const AdminCall& call) {
  const std::string war = call.parameter("war").value_or("");
  const std::string tag = call.parameter("tag").value_or("");
  const bool has_body = call.exchange.method() == "PUT";
  if (!call.parameter("config").value_or("").empty()) {
    throw CommandFailure{
        "Invalid parameters supplied for command [/deploy]\n"
        "Insula takes no separate context file. Put it in the WAR, as META-INF/context.xml."};
  }
  if (!has_body && war.empty() && tag.empty())
    throw CommandFailure{"Invalid parameters supplied for command [/deploy]"};

  const bool is_named_by_file = !has_body && !war.empty() && !call.parameter("path");
  const ManagedContext context = is_named_by_file ? ManagedContext{file_named(war).stem()} : context_named_by(call);
  Deployer& deployer = call.daemon.deployer;
  attempt_on(context, fmt::format("Failed to deploy application at context path [{}]", context.label), [&] {
    const bool is_from_tag = !has_body && war.empty();
    Deployer::Upload upload = has_body      ? call.body()
                              : is_from_tag ? deployer.tagged(context.name, tag)
                                            : Deployer::Upload::of_file(file_named(war));
    upload.may_replace = is_from_tag || call.parameter("update") == "true";
    if (!is_from_tag) upload.tag = tag;
    deployer.deploy(context.name, upload);
  });
  return fmt::format("OK - Deployed application at context path [{}]\n", context.label);
}

template <class Result>
std::string change_context(const AdminCall& call, Result (Deployer::*change)(const std::string&),
                           std::string_view done) {
  const ManagedContext context = context_named_by(call);
  std::string participle{done};
  participle[0] = static_cast<char>(std::tolower(participle[0]));
  attempt_on(context, fmt::format("Application at context path [{}] could not be {}", context.label, participle),
             [&] { (call.daemon.deployer.*change)(context.name); });
  return fmt::format("OK - {} application at context path [{}]\n", done, context.label);
}

std::string manager_ssl_reload(const AdminCall& call) {
  try {
    call.daemon.reload_certificates();
  } catch (const std::runtime_error& error) {
    throw CommandFailure{fmt::format("Failed to reload TLS configuration\n{}", error.what())};
  }
  return "OK - Reloaded TLS configuration for all TLS virtual hosts\n";
}

// --- Sessions --------------------------------------------------------------------------------------------------------

std::string describe_sessions(const SessionCensus& census) {
  std::map<minutes::rep, unsigned> by_minutes;
  for (const Duration idle : census.idle_times) ++by_minutes[std::chrono::floor<minutes>(idle).count()];
  std::string text = fmt::format("Default maximum session inactive interval is [{}] minutes\n",
                                 std::chrono::floor<minutes>(census.default_timeout).count());
  for (const auto& [idle, count] : by_minutes) {
    const std::string range = idle == 0 ? "<1" : fmt::format("{} - <{}", idle, idle + 1);
    text += fmt::format("Inactive for [{}] minutes: [{}] sessions\n", range, count);
  }
  return text;
}

std::string report_sessions(const AdminCall& call, std::optional<std::uint64_t> expire_after) {
  constexpr std::uint64_t longest_idle = 1'000'000'000;
  const ManagedContext context = context_named_by(call);
  std::string text = fmt::format("OK - Session information for application at context path [{}]\n", context.label);
  attempt_on(context, fmt::format("No manager exists for path [{}]", context.label), [&] {
    call.daemon.deployer.inspect(context.name, [&](HostedApp& app, const AppVersion&) {
      text += describe_sessions(app.sessions());
      if (!expire_after) return;
      text += fmt::format("Inactive for [>{}] minutes: [{}] sessions were expired\n", *expire_after,
                          app.expire_sessions(minutes(std::min(*expire_after, longest_idle))));
    });
  });
  return text;
}

// --- Questions -------------------------------------------------------------------------------------------------------

// Calls `look` unless the app is not running, or stops meanwhile.
template <class Look>
bool look_into(const AdminCall& call, const AppStatus& app, Look look) {
  try {
    call.daemon.deployer.inspect(app.name, [&](HostedApp& hosted, const AppVersion&) { look(hosted); });
    return true;
  } catch (const DeployError&) {
    return false;
  }
}

std::string manager_list(const AdminCall& call) {
  std::string text = "OK - Listed applications for virtual host [localhost]\n";
  for (const AppStatus& app : call.daemon.deployer.apps()) {
    std::size_t sessions = 0;
    const bool runs = look_into(call, app, [&](HostedApp& hosted) { sessions = hosted.sessions().idle_times.size(); });
    text +=
        fmt::format("{}:{}:{}:{}\n", ManagedContext{app.name}.path, runs ? "running" : "stopped", sessions, app.name);
  }
  return text;
}

std::string manager_server_info(const AdminCall& call) {
  utsname system{};
  ::uname(&system);
  const JavaVm::Identity& vm = call.daemon.vm.identity();
  return fmt::format(
      "OK - Server info\nTomcat Version: [Insula/{}]\nOS Name: [{}]\nOS Version: [{}]\nOS Architecture: [amd64]\n"
      "JVM Version: [{}]\nJVM Vendor: [{}]\n",
      INSULA_VERSION, &system.sysname[0], &system.release[0], vm.version, vm.vendor);
}

std::string manager_find_leaks(const AdminCall& call) {
  call.daemon.vm.collect();
  std::string paths;
  for (const vm::Leak& leak : vm::leaks()) paths += ManagedContext{leak.app}.label + "\n";
  if (call.parameter("statusLine") != "true") return paths;
  if (paths.empty()) return "OK - No memory leaks found\n";
  return "OK - Found potential memory leaks in the following applications:\n" + paths;
}

std::string manager_thread_dump(const AdminCall& call) {
  std::string text = "OK - JVM thread dump\n";
  for (const AppStatus& app : call.daemon.deployer.apps()) {
    look_into(call, app, [&](HostedApp& hosted) { text += fmt::format("\n[{}]\n{}", app.name, hosted.thread_dump()); });
  }
  return text;
}

std::string manager_vm_info(const AdminCall& call) {
  const JavaVm::Identity& identity = call.daemon.vm.identity();
  const vm::Statistics vm = vm::statistics();
  std::string text = fmt::format("OK - VM info\nvmName: {}\nvmVersion: {}\nthreadCount: {}\nloaded: {}\nunloaded: {}\n",
                                 identity.runtime, identity.version, vm.threads.current,
                                 vm.classes_loaded - vm.classes_unloaded, vm.classes_unloaded);
  for (const vm::MemoryPool& pool : vm.pools) {
    text += fmt::format("Memory pool [{}]: used {}, committed {}, max {}\n", pool.name, pool.usage.used,
                        pool.usage.committed, pool.usage.max);
  }
  for (const vm::CollectorTotals& collector : vm.collectors) {
    text += fmt::format("Garbage collector [{}]: {} collections, {} ms\n", collector.name, collector.collections,
                        std::chrono::floor<Duration>(collector.time).count());
  }
  return text;
}

// --- Dispatch --------------------------------------------------------------------------------------------------------

struct ManagerCommand {
  std::string_view name;
  bool is_change;
  std::string (*run)(const AdminCall&);
};

using CallRef = const AdminCall&;
constexpr std::array manager_commands{
    ManagerCommand{"deploy", true, manager_deploy},
    ManagerCommand{"undeploy", true,
                   [](CallRef call) { return change_context(call, &Deployer::undeploy, "Undeployed"); }},
    ManagerCommand{"reload", true, [](CallRef call) { return change_context(call, &Deployer::reload, "Reloaded"); }},
    ManagerCommand{"start", true, [](CallRef call) { return change_context(call, &Deployer::start, "Started"); }},
    ManagerCommand{"stop", true, [](CallRef call) { return change_context(call, &Deployer::stop, "Stopped"); }},
    ManagerCommand{"expire", true, [](CallRef call) { return report_sessions(call, call.number("idle")); }},
    ManagerCommand{"sslReload", true, manager_ssl_reload},
    ManagerCommand{"sessions", false, [](CallRef call) { return report_sessions(call, std::nullopt); }},
    ManagerCommand{"list", false, manager_list},
    ManagerCommand{"serverinfo", false, manager_server_info},
    ManagerCommand{"findleaks", false, manager_find_leaks},
    ManagerCommand{"threaddump", false, manager_thread_dump},
    ManagerCommand{"vminfo", false, manager_vm_info},
};

std::string outcome_of(const ManagerCommand& command, const AdminCall& call) {
  try {
    return command.run(call);
  } catch (const CommandFailure& failure) {
    return fmt::format("FAIL - {}\n", failure.what());
  } catch (const BadRequest& bad) {
    return fmt::format("FAIL - Invalid parameters supplied for command [/{}]\n{}\n", command.name, bad.what());
  } catch (const std::exception& error) {
    return fmt::format("FAIL - Encountered exception [{}]\n", error.what());
  }
}

}  // namespace

Reply run_manager_command(const AdminCall& call) {
  if (call.name.empty()) return text_reply("FAIL - No command was specified\n");
  const auto* command = std::ranges::find(manager_commands, call.name, &ManagerCommand::name);
  if (command == manager_commands.end() || (call.exchange.method() == "PUT" && command->name != "deploy")) {
    return text_reply(fmt::format("FAIL - Unknown command [/{}]\n", call.name));
  }
  std::string outcome = outcome_of(*command, call);
  if (command->is_change) {
    spdlog::log(outcome.starts_with("OK") ? spdlog::level::info : spdlog::level::warn, "admin {}: Manager's {}: {:?}",
                call.exchange.remote().ip, command->name, outcome.substr(0, outcome.find_last_not_of('\n') + 1));
  }
  return text_reply(std::move(outcome));
}

Reply describe_manager(const AdminCall& /*call*/) { return {200, "Allow: GET, PUT, OPTIONS\r\n"}; }

}  // namespace insula
