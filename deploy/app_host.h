// What the deployer needs of whatever runs apps. Nothing blocks unless it says that it waits.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "deploy/app_version.h"

namespace insula {

struct SessionCensus {
  Duration default_timeout{};
  std::vector<Duration> idle_times;  // one for each live session
};

struct LoaderChain {
  struct Loader {
    std::string name;
    std::vector<std::string> sources;  // its jars and folders, in the order of its search
  };
  struct Copy {
    std::string loader;
    std::string source;
  };

  std::vector<Loader> loaders;  // the app's own first, then each one's parent
  std::vector<Copy> copies;     // of one class: the one that the app gets, then those that it shadows
};

// A version that has started. It must be stopped before it is destroyed.
class HostedApp {
 public:
  virtual ~HostedApp() = default;

  // Sends it the requests for its context path, taking them over from an earlier version in one step.
  virtual void publish() = 0;

  // Sends it no further requests, unless a later version has already taken over, and waits for those that it has.
  // Returns false if some were still running at `deadline`.
  virtual bool drain(std::chrono::steady_clock::time_point deadline) = 0;

  // Waits for the app's shutdown code, ends its workers and drops every reference to its objects.
  virtual void stop() = 0;

  // These come after publish(), and never during or after stop().
  virtual void apply_limits(const AppLimits& /*limits*/) {}
  // While the result is held, all that the next version could share with this one outlasts this one's unloading.
  virtual std::shared_ptr<const void> keep_libraries() { return nullptr; }
  // These may wait for Java, but for a bounded time, as stop() waits for them.
  virtual SessionCensus sessions() { return {}; }
  virtual std::size_t expire_sessions(Duration /*idle*/) { return 0; }
  // Without copies if `class_name` is empty, and without loaders if Java does not answer.
  virtual LoaderChain loaders(const std::string& /*class_name*/) { return {}; }
  virtual std::string thread_dump() { return {}; }
};

class AppHost {
 public:
  virtual ~AppHost() = default;

  // While an app's name is reserved, requests for it that no version takes are told to try again later.
  virtual void reserve(const std::string& name) = 0;
  virtual void release(const std::string& name) = 0;
  // Between these two, its requests wait.
  virtual void hold(const std::string& name) = 0;
  virtual void resume(const std::string& name) = 0;

  virtual vm::TenantId create_tenant(const std::string& name) = 0;

  // Waits until the version can serve. Throws DeployError, having undone what it did.
  virtual std::unique_ptr<HostedApp> start(const AppVersion& version) = 0;

  // Frees a tenant whose version has stopped or failed to start. `on_unloaded` may be called on any thread.
  virtual void retire_tenant(vm::TenantId tenant, std::function<void()> on_unloaded) = 0;
};

}  // namespace insula
