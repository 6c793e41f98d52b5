#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "config/settings.h"
#include "insula/tenants.h"

namespace insula {

// One version of one app, unpacked and ready to start.
struct AppVersion {
  std::string name;
  std::uint64_t number = 0;  // counts the app's deployments from 1
  std::string context_path;  // "/shop"; empty for ROOT
  // Always laid out as a WAR: a plain JAR's contents are unpacked into WEB-INF/classes, and its lib/*.jar into
  // WEB-INF/lib. Holds no links. Both folders are absolute, this version's alone, and last until it has stopped.
  std::filesystem::path folder;
  std::filesystem::path temp_folder;
  // For what outlives a version. It does not exist while an app's first version starts, nor once it is undeployed.
  std::filesystem::path state_folder;
  std::filesystem::path log_file;  // for the app's output, shared by its versions; its folder exists
  // Gives a new name beside those folders, for files that versions share. Whoever makes them removes them.
  std::function<std::filesystem::path()> scratch_path;
  AppSettings settings;
  vm::TenantId tenant = vm::TenantId::system;
  // Says that the version cannot go on: it is stopped and, with `restart`, started again after a growing pause. One
  // that is still starting is refused. May be called from any thread, at any time; does not block. The first call
  // counts.
  std::function<void(const std::string& reason, bool restart)> on_collapse;
};

}  // namespace insula
