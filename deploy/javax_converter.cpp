#include "deploy/javax_converter.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <csignal>
#include <fstream>
#include <map>
#include <thread>

#include "config/quantities.h"
#include "deploy/content_digest.h"
#include "deploy/deploy_error.h"
#include "deploy/descriptor/inflation_budget.h"
#include "deploy/descriptor/survey.h"
#include "deploy/files.h"

namespace insula {

namespace fs = std::filesystem;

namespace {

// Beyond this the results that were used longest ago are dropped. A large app's come to some 50 MB.
constexpr Bytes max_cache_size = gib(1);
// Part of every digest. Change it along with the tool's release or profile, or what legacy.jar does.
constexpr std::string_view recipe = "1.0.9 EE 5";
constexpr const char* convert_by_hand = "Convert the bundle with Apache's jakartaee-migration, and deploy the result.";

// True of all that the profile EE rewrites, and of little else.
bool names_java_ee(std::string_view text) {
  constexpr std::string_view root = "javax";
  constexpr auto packages = std::to_array<std::string_view>({"activation",
                                                             "annotation.Generated",
                                                             "annotation.ManagedBean",
                                                             "annotation.P",
                                                             "annotation.Resource",
                                                             "annotation.s",
                                                             "batch",
                                                             "decorator",
                                                             "ejb",
                                                             "el",
                                                             "enterprise",
                                                             "faces",
                                                             "inject",
                                                             "interceptor",
                                                             "jms",
                                                             "json",
                                                             "jws",
                                                             "mail",
                                                             "management.j2ee",
                                                             "persistence",
                                                             "resource",
                                                             "security.auth.message",
                                                             "security.enterprise",
                                                             "security.jacc",
                                                             "servlet",
                                                             "transaction",
                                                             "validation",
                                                             "websocket",
                                                             "ws.rs",
                                                             "xml.bind",
                                                             "xml.soap",
                                                             "xml.ws"});
  const auto is_same = [](char found, char wanted) { return found == wanted || (found == '/' && wanted == '.'); };
  for (std::size_t at = text.find(root); at != std::string_view::npos; at = text.find(root, at + 1)) {
    const std::string_view rest = text.substr(std::min(at + root.size() + 1, text.size()));
    if (std::ranges::any_of(packages, [&](std::string_view each) { return boost::starts_with(rest, each, is_same); })) {
      return true;
    }
  }
  return false;
}

// A scriptlet needs no import to call a method that Servlet 6 has removed.
bool needs_converting(std::string_view name, std::string_view text) {
  constexpr std::array calls = {
      "session.getValue", "session.putValue",   "session.removeValue",        "request.getRealPath",
      "FromUrl",          "response.encodeUrl", "response.encodeRedirectUrl", "application.getServlet"};
  const auto is_made = [&](const char* call) { return text.find(call) != std::string_view::npos; };
  return names_java_ee(name) || names_java_ee(text) ||
         (descriptor::is_page(name) && std::ranges::any_of(calls, is_made));
}

bool is_library(const std::string& name) {
  return name.starts_with("WEB-INF/lib/") && name.ends_with(".jar") && !name.starts_with("WEB-INF/lib/._");
}

bool jar_names_java_ee(const loaders::Source& jar, descriptor::InflationBudget& budget) {
  return std::ranges::any_of(jar.names(), [&](const std::string& name) {
    const std::optional<std::string> bytes = jar.read_if_small(*jar.resolve(name));
    budget.spend(bytes ? bytes->size() : 0, jar, name);
    return names_java_ee(name) || (bytes && names_java_ee(*bytes));
  });
}

struct FileDigest {
  std::string text;
};

FileDigest digest_of_contents(const fs::path& file) {
  ContentDigest digest;
  std::ifstream in{file, std::ios::binary};
  std::vector<char> buffer(kib(64).count);
  while (in.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
    digest.add({buffer.data(), static_cast<std::size_t>(in.gcount())});
  }
  return {digest.finish()};
}

// The tool tells what a file is by its name. A jar is read only by the first of the versions that share it.
std::string digest_of_file(const fs::path& file, const loaders::Source* jar) {
  const auto read = [&] { return digest_of_contents(file); };
  const std::string contents = jar != nullptr ? jar->fact<FileDigest>(read)->text : read().text;
  return ContentDigest{}.add(fmt::format("{}/{}/{}", recipe, file.filename().native(), contents)).finish();
}

// A jar is linked, so that versions share it. An app may write to its other files.
bool adopt_result(const fs::path& result, const fs::path& file, bool as_link) {
  fs::last_write_time(result, fs::file_time_type::clock::now());
  const fs::directory_iterator converted{result};
  if (converted == fs::directory_iterator{}) return false;
  const fs::path target = file.parent_path() / converted->path().filename();
  const fs::file_time_type modified = fs::last_write_time(file);
  fs::remove(file);
  fs::remove(target);
  if (as_link) {
    fs::create_hard_link(*converted, target);
  } else {
    fs::copy_file(*converted, target);
    fs::last_write_time(target, modified);
  }
  return true;
}

// With none of the daemon's descriptors or blocked signals.
pid_t spawn(std::vector<std::string> command, const fs::path& output) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& each) { return each.data(); });
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT, 0644);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw fs::filesystem_error{"cannot run", command[0], {error, std::generic_category()}};
  return child;
}

// The exception that ended the tool, and the archive that it last said it was in.
std::string cause_in(const fs::path& output) {
  std::string archive;
  std::ifstream lines{output};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("Exception in thread")) return archive + line.substr(line.find("\" ") + 2);
    if (const std::size_t end = line.rfind(".jar]");
        end != std::string::npos && line.starts_with("Migration starting")) {
      archive = fs::path{line.substr(0, end)}.filename().native() + ".jar: ";
    }
  }
  return archive + "the converter ended abnormally";
}

}  // namespace

JavaxConverter::Outcome JavaxConverter::convert(const fs::path& folder, Duration time_limit) {
  const std::lock_guard lock{one_at_a_time_};
  fs::remove_all(cache_ / "staging");  // a crash may have left it
  const ScratchPath staging{cache_ / "staging"};
  fs::create_directories(staging.path() / "in");

  const auto root = loaders::open_folder(folder, "the bundle");
  descriptor::InflationBudget budget{max_inflated_.count};
  std::map<std::string, std::string> digests;  // by name
  std::size_t staged = 0;
  for (const std::string& name : root->names()) {
    const fs::path file = folder / name;
    if (!is_library(name) && !needs_converting(name, root->read_if_small(name).value_or(""))) continue;
    const auto jar = is_library(name) ? loaders::open_jar(file, name) : nullptr;
    const std::string& digest = digests[name] = digest_of_file(file, jar.get());
    const fs::path input = staging.path() / "in" / digest;
    if (fs::exists(cache_ / digest) || fs::exists(input)) continue;
    if (jar && !jar_names_java_ee(*jar, budget)) {
      fs::create_directory(cache_ / digest);
      continue;
    }
    fs::create_directory(input);
    fs::create_hard_link(file, input / file.filename());
    ++staged;
  }

  if (staged > 0) {
    run_tool(staging.path(), time_limit);
    for (const fs::path& result : std::vector<fs::path>{fs::directory_iterator{staging.path() / "out"}, {}}) {
      for (const fs::path& file : fs::directory_iterator{result}) OpenFile{file, O_RDONLY}.sync();
      sync_folder(result);
      fs::rename(result, cache_ / result.filename());
    }
  }

  Outcome outcome;
  for (const auto& [name, digest] : digests) {
    if (adopt_result(cache_ / digest, folder / name, is_library(name))) ++outcome.changed;
  }
  outcome.from_cache = outcome.changed - staged;
  if (staged > 0) trim_cache();
  return outcome;
}

void JavaxConverter::run_tool(const fs::path& staging, Duration time_limit) const {
  std::vector<std::string> command = tool_;
  // Only in memory does the tool read a jar by its directory, as a class loader does.
  command.insert(command.end(), {"-profile=EE", "-zipInMemory", staging / "in", staging / "out"});
  const pid_t child = spawn(std::move(command), staging / "log");

  const auto deadline = std::chrono::steady_clock::now() + time_limit;
  int status = -1;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      ::kill(child, SIGKILL);
      ::waitpid(child, nullptr, 0);
      throw DeployError{DeployError::Kind::too_large,
                        "its conversion to jakarta.servlet did not end within " + to_string(time_limit),
                        "Raise start_time."};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  if (status == 0) return;
  throw DeployError{DeployError::Kind::bad_bundle,
                    "it cannot be converted to jakarta.servlet: " + cause_in(staging / "log"), convert_by_hand};
}

void JavaxConverter::trim_cache() const {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  for (const fs::directory_entry& result : fs::directory_iterator{cache_}) {
    if (result.is_directory() && result.path().filename() != "staging") {
      newest_first.emplace(result.last_write_time(), result);
    }
  }
  std::uint64_t size = 0;
  for (const auto& [used, result] : newest_first) {
    size += kib(4).count;
    for (const fs::directory_entry& file : fs::directory_iterator{result}) size += file.file_size();
    // In one step, since an empty folder would say that the file needs no conversion.
    if (size > max_cache_size.count) fs::rename(result, cache_ / "staging" / result.filename());
  }
}

}  // namespace insula
