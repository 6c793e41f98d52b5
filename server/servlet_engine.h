// The seam between the server, which owns sockets, threads and routes, and the engine that runs servlets.
#pragma once

#include <jni.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "config/settings.h"
#include "deploy/app_host.h"
#include "deploy/app_version.h"
#include "server/exchange.h"
#include "server/http/dispatcher.h"

namespace insula {

// A version's worker threads. Callable from any thread. Tasks that have not begun when the version stops are dropped.
class AppWorkers {
 public:
  using Task = std::function<void(JNIEnv*)>;
  virtual ~AppWorkers() = default;
  virtual void submit(Task task) = 0;
  virtual void submit_after(Duration delay, Task task) = 0;
};

// One version of one app. Every call is made on one of its workers: a daemon thread that is attached to the VM and has
// entered the version's tenant. Workers have no Java frame below them, so a call must free its local references.
class ServletApp {
 public:
  // Runs after the last worker has left, on a thread that is not attached to the VM.
  virtual ~ServletApp() = default;

  // The first call. Leaves the app's loader as the thread's context loader. Throws DeployError; stop() follows anyway.
  virtual void start(JNIEnv* env) = 0;
  // The first call on each worker that is created after start() began: sets the context loader.
  virtual void adopt_thread(JNIEnv* env) = 0;

  virtual void service(JNIEnv* env, Exchange& exchange) = 0;
  virtual void resume(JNIEnv* env, Exchange& exchange, ExchangeEvent event) = 0;

  virtual SessionCensus sessions(JNIEnv* env) = 0;
  virtual std::size_t expire_sessions(JNIEnv* env, Duration idle) = 0;

  // These three come from any thread, and run no Java.
  virtual std::shared_ptr<const Reply> ready_reply(const Exchange& exchange) const = 0;  // null if it needs a worker
  virtual bool holds_session_of(const Exchange& exchange) const = 0;
  virtual std::shared_ptr<const void> keep_libraries() const = 0;  // as HostedApp's

  // Destroys what start() made and deletes every global reference into the app. Requests that outlasted the drain time
  // may still be inside service(), with their connections closed.
  virtual void stop(JNIEnv* env) = 0;
};

class ServletEngine {
 public:
  virtual ~ServletEngine() = default;
  // Runs no Java, and is called on a thread that is not attached. Both arguments outlive the app. Throws DeployError.
  virtual std::unique_ptr<ServletApp> create_app(const AppVersion& version, AppWorkers& workers) = 0;
};

// What the engine needs on the VM's command line. Throws std::runtime_error, with one line for the operator.
std::vector<std::string> servlet_engine_vm_options(const Settings& settings);

// Called once, on the thread that created the VM. The paths in `settings` are absolute. The engine lives until the
// process ends. Throws std::runtime_error, with one line for the operator.
std::unique_ptr<ServletEngine> start_servlet_engine(JNIEnv* env, const Settings& settings);

}  // namespace insula
