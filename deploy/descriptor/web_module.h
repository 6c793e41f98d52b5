// Everything that can be known of an app without running any of it.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "deploy/descriptor/descriptor.h"
#include "deploy/descriptor/needs.h"
#include "loaders/class_path.h"

namespace insula::descriptor {

struct Initializer {
  std::string class_name;
  Names handled;  // for its @HandlesTypes
};

struct WebModule {
  loaders::ClassPath class_path;
  Descriptor descriptor;  // merged and settled
  std::vector<Initializer> initializers;
  std::optional<Names> ordered_jars;  // their file names, if anything asks for an order
  JndiEntries environment;
  // What its jars have in META-INF/resources, in falling precedence. They last as long as the class path's jars.
  std::vector<std::filesystem::path> resource_folders;
};

// What an app is deployed into.
struct Surroundings {
  loaders::ClassPath inherited;  // all that its parent loaders have
  loaders::ClassPath shared;     // of that, shared_lib
  // Tyrus's transport keeps its threads and sockets in static fields, so an app that may use it loads it for itself.
  loaders::ClassPath websocket_client;
  loaders::ClassPath legacy;  // what Servlet 6 has removed, for an app that is converted
  Bytes max_inflated;
  JndiEntries jndi;
  TextMap properties;                                   // the system properties that it starts with
  std::function<void()> convert_from_javax;             // rewrites the app's folder
  std::function<std::filesystem::path()> scratch_path;  // as in AppVersion
};

// Reads the unpacked WAR in `folder`. Throws DeployError.
WebModule assemble_module(const std::filesystem::path& folder, const Surroundings& surroundings);

}  // namespace insula::descriptor
