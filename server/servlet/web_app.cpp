#include "server/servlet/web_app.h"

#include <fmt/core.h>

#include <cstdint>
#include <mutex>
#include <unordered_set>

#include "deploy/deploy_error.h"
#include "server/servlet/declare.h"
#include "server/servlet/natives.h"
#include "server/servlet/recent_files.h"

namespace insula::servlet {
namespace {

loaders::Delegation delegation_for(const AppSettings& settings) {
  using Order = loaders::Delegation::Order;
  loaders::Delegation delegation(settings.delegation == Delegation::parent_first ? Order::parent_first
                                                                                 : Order::child_first);
  for (const std::string& package : settings.parent_first_packages) delegation.except(package, Order::parent_first);
  return delegation;
}

// Passes tasks on to the workers until it is closed. An app's own threads may hold it for longer than the app lives.
class WorkerTaskQueue final : public TaskQueue {
 public:
  using Runner = std::function<void(JNIEnv*, jlong task)>;

  WorkerTaskQueue(AppWorkers& workers, Runner runner) : workers_(&workers), runner_(std::move(runner)) {}

  void submit(Duration delay, jlong task) override {
    const std::lock_guard lock(mutex_);
    if (workers_ == nullptr) return;
    AppWorkers::Task run = [runner = runner_, task](JNIEnv* env) { runner(env, task); };
    if (delay == Duration::zero()) {
      workers_->submit(std::move(run));
    } else {
      workers_->submit_after(delay, std::move(run));
    }
  }

  void close() {
    const std::lock_guard lock(mutex_);
    workers_ = nullptr;
  }

 private:
  std::mutex mutex_;
  AppWorkers* workers_;
  Runner runner_;
};

class WebApp final : public ServletApp {
 public:
  WebApp(const WebAppClass& java, const loaders::Loader& parent, const AppVersion& version,
         descriptor::WebModule module, AppWorkers& workers)
      : java_(java),
        parent_(parent),
        version_(version),
        module_(std::move(module)),
        tasks_(std::make_shared<WorkerTaskQueue>(workers,
                                                 [this](JNIEnv* env, jlong task) { call(env, java_.run_task, task); })),
        tasks_handle_(task_queues().add(tasks_)) {}

  ~WebApp() override {
    tasks_->close();
    task_queues().remove(tasks_handle_);
    for (const jlong handle : suspended_) open_exchanges().remove(handle);
  }

  void start(JNIEnv* env) override {
    const jni::LocalFrame frame(env);
    try {
      jobject app = create(env);
      jobject failure = env->CallObjectMethod(app, java_.start);
      jni::check(env);
      if (failure != nullptr) throw jni::JavaError(jni::to_utf8(env, static_cast<jstring>(failure)));
    } catch (const jni::JavaError& error) {
      throw DeployError(DeployError::Kind::failed_to_start, error.what(), "The daemon's log has the stack trace.");
    }
  }

  void adopt_thread(JNIEnv* env) override { call(env, java_.enter); }

  void service(JNIEnv* env, Exchange& exchange) override {
    const jlong handle = open_exchanges().add(exchange.shared_from_this());
    const std::string_view head = exchange.head();
    const std::string_view path = exchange.path();
    const auto head_size = static_cast<jsize>(head.size());
    const auto path_size = static_cast<jsize>(path.size());
    const auto length = exchange.content_length();

    const Outcome outcome = with_app(env, [&](jobject app) -> jboolean {
      jbyteArray bytes = env->NewByteArray(head_size + path_size);
      if (bytes == nullptr) return false;
      env->SetByteArrayRegion(bytes, 0, head_size, reinterpret_cast<const jbyte*>(head.data()));
      env->SetByteArrayRegion(bytes, head_size, path_size, reinterpret_cast<const jbyte*>(path.data()));
      const jboolean waits = env->CallBooleanMethod(app, java_.service, handle, bytes, head_size,
                                                    length ? jlong(*length) : jlong{-1}, exchange.is_secure());
      env->DeleteLocalRef(bytes);
      return waits;
    });
    if (outcome != Outcome::waiting) return end(exchange, handle, outcome);
    exchange.attachment = reinterpret_cast<void*>(static_cast<std::intptr_t>(handle));
    const std::lock_guard lock(mutex_);
    suspended_.insert(handle);
  }

  void resume(JNIEnv* env, Exchange& exchange, ExchangeEvent event) override {
    const auto handle = static_cast<jlong>(reinterpret_cast<std::intptr_t>(exchange.attachment));
    const Outcome outcome = with_app(
        env, [&](jobject app) { return env->CallBooleanMethod(app, java_.resume, handle, static_cast<jint>(event)); });
    if (outcome == Outcome::waiting) return;
    std::unique_lock lock(mutex_);
    suspended_.erase(handle);
    lock.unlock();
    end(exchange, handle, outcome);
  }

  SessionCensus sessions(JNIEnv* env) override {
    const jni::LocalFrame frame(env);
    std::vector<jlong> millis(1);
    with_app(env, [&](jobject app) {
      if (auto* const times = static_cast<jlongArray>(env->CallObjectMethod(app, java_.session_census))) {
        millis.resize(env->GetArrayLength(times));
        env->GetLongArrayRegion(times, 0, static_cast<jsize>(millis.size()), millis.data());
      }
      return false;
    });
    return {Duration{millis.front()}, {millis.begin() + 1, millis.end()}};
  }

  std::size_t expire_sessions(JNIEnv* env, Duration idle) override {
    jint count = 0;
    with_app(env, [&](jobject app) {
      count = env->CallIntMethod(app, java_.expire_sessions, jlong{idle.count()});
      return false;
    });
    return count;
  }

  std::shared_ptr<const Reply> ready_reply(const Exchange& exchange) const override {
    const auto reply = RecentFiles::instance().find(tasks_handle_, exchange);
    return reply && !holds_session_of(exchange) ? reply : nullptr;  // even a request for a file keeps a session alive
  }

  bool holds_session_of(const Exchange& exchange) const override { return tasks_->session_ids.has_one_of(exchange); }

  std::shared_ptr<const void> keep_libraries() const override { return loader_->keep_jars(); }

  void stop(JNIEnv* env) override {
    call(env, java_.stop);
    tasks_->close();
    if (loader_) loader_->close(env);
    const std::lock_guard lock(mutex_);
    app_.reset(env);
  }

 private:
  enum class Outcome { done, waiting, failed };

  // Makes the loader and the Java half, and tells that what the module declares.
  jobject create(JNIEnv* env) {
    const descriptor::WebModule module = std::move(module_);
    for (const std::string& warning : module.descriptor.warnings)
      log_for_app(LogLevel::warning, version_.name, warning);

    loader_.emplace(env, fmt::format("{}#{}", version_.name, version_.number), module.class_path,
                    delegation_for(version_.settings), &parent_);
    std::vector<std::string> web_folders{version_.folder};
    web_folders.insert(web_folders.end(), module.resource_folders.begin(), module.resource_folders.end());
    jobject app =
        env->NewObject(java_.type.as_class(), java_.constructor, tasks_handle_, jni::new_string(env, version_.name),
                       jni::new_string(env, version_.context_path), jni::new_strings(env, web_folders),
                       jni::new_string(env, version_.temp_folder.native()), loader_->object());
    jni::check(env);
    jobject declarations = env->CallObjectMethod(app, java_.declarations);
    jni::check(env);
    configure(env, declarations, version_);
    declare(env, declarations, module);

    const std::lock_guard lock(mutex_);
    app_ = {env, app};
    return app;
  }

  // Calls into the Java half through a local reference, as stop() may delete the global one meanwhile. `body` returns
  // whether an exchange waits. The Java half catches what apps throw, so an exception here is an exhausted heap or
  // stack.
  template <typename Body>
  Outcome with_app(JNIEnv* env, Body body) {
    jobject app = nullptr;
    if (const std::lock_guard lock(mutex_); app_.get() != nullptr) app = env->NewLocalRef(app_.get());
    if (app == nullptr) return Outcome::failed;
    const bool waits = body(app);
    env->DeleteLocalRef(app);
    try {
      jni::check(env);
      return waits ? Outcome::waiting : Outcome::done;
    } catch (const jni::JavaError& error) {
      log_for_app(LogLevel::error, version_.name, fmt::format("the servlet engine failed: {}", error.what()));
      return Outcome::failed;
    }
  }

  template <typename... Arguments>
  void call(JNIEnv* env, jmethodID method, Arguments... arguments) {
    with_app(env, [&](jobject app) {
      env->CallVoidMethod(app, method, arguments...);
      return false;
    });
  }

  // The server answers for a failure with 500, or breaks off a response that has begun.
  static void end(Exchange& exchange, jlong handle, Outcome outcome) {
    open_exchanges().remove(handle);
    if (outcome == Outcome::failed)
      throw std::runtime_error("the app has no memory left to answer with, or has stopped");
    exchange.complete();
  }

  const WebAppClass& java_;
  const loaders::Loader& parent_;
  const AppVersion& version_;
  descriptor::WebModule module_;  // until start()
  std::shared_ptr<WorkerTaskQueue> tasks_;
  jlong tasks_handle_;
  std::optional<loaders::Loader> loader_;

  std::mutex mutex_;
  jni::Global app_;
  std::unordered_set<jlong> suspended_;
};

}  // namespace

WebAppClass::WebAppClass(JNIEnv* env, const loaders::Loader& engine)
    : type(env, engine.load_class(env, "insula.servlet.WebApp")),
      constructor(jni::method(env, type.as_class(), "<init>",
                              "(JLjava/lang/String;Ljava/lang/String;[Ljava/lang/String;Ljava/lang/String;"
                              "Ljava/lang/ClassLoader;)V")),
      declarations(jni::method(env, type.as_class(), "declarations", "()Ljava/lang/Object;")),
      start(jni::method(env, type.as_class(), "start", "()Ljava/lang/String;")),
      stop(jni::method(env, type.as_class(), "stop", "()V")),
      enter(jni::method(env, type.as_class(), "enter", "()V")),
      service(jni::method(env, type.as_class(), "service", "(J[BIJZ)Z")),
      resume(jni::method(env, type.as_class(), "resume", "(JI)Z")),
      run_task(jni::method(env, type.as_class(), "runTask", "(J)V")),
      session_census(jni::method(env, type.as_class(), "sessionCensus", "()[J")),
      expire_sessions(jni::method(env, type.as_class(), "expireSessions", "(J)I")) {}

std::unique_ptr<ServletApp> make_web_app(const WebAppClass& java, const loaders::Loader& parent,
                                         const AppVersion& version, descriptor::WebModule module, AppWorkers& workers) {
  return std::make_unique<WebApp>(java, parent, version, std::move(module), workers);
}

}  // namespace insula::servlet
