#include "server/hosting/running_version.h"

#include <spdlog/spdlog.h>

#include <utility>
#include <vector>

#include "config/quantities.h"
#include "deploy/deploy_error.h"
#include "server/hosting/loader_chain.h"
#include "server/hosting/tenant_setup.h"

namespace insula {
namespace {

// How long a stopping version's threads get to notice: an event to handle, a closed socket, a closed pool.
constexpr Duration moment_to_react = std::chrono::seconds{2};
// How long its listeners and destroy() methods get.
constexpr Duration time_to_stop = std::chrono::seconds{60};
constexpr Duration time_for_exit_hooks = std::chrono::seconds{5};
// When every worker has been busy for so long without taking a new request, further ones are shed.
constexpr Duration time_until_stuck = std::chrono::seconds{3};

// How long a question about its sessions may take.
constexpr Duration time_to_answer = std::chrono::seconds{20};

// A worker serves one version for its whole life.
thread_local JNIEnv* worker_env = nullptr;

template <typename Action>
struct OnExit {
  Action action;
  ~OnExit() { action(); }
};
template <typename Action>
OnExit(Action) -> OnExit<Action>;

// Workers count towards the app's threads, and must leave it some.
WorkerSettings workers_within_limit(const AppSettings& settings) {
  WorkerSettings workers = settings.workers;
  if (const auto threads = settings.limits.threads) workers.max = std::clamp(*threads * 3 / 4, 1U, workers.max);
  return workers;
}

}  // namespace

RunningVersion::RunningVersion(AppVersion version, const JavaVm& vm, EventLoop& loop,
                               std::shared_ptr<RequestMetrics> metrics)
    : version_{std::move(version)},
      vm_{vm},
      loop_{loop},
      metrics_{std::move(metrics)},
      workers_{workers_within_limit(version_.settings)} {}

// --- Workers ---------------------------------------------------------------------------------------------------------

// A worker joins the VM when it first has Java to run, so one that loses the race for its task costs the VM nothing.
JNIEnv* RunningVersion::java() {
  if (worker_env != nullptr) return worker_env;
  worker_env = vm_.attach(fmt::format("{}-v{}-worker-{}", version_.name, version_.number, ++workers_made_));
  if (worker_env == nullptr) throw std::runtime_error{"the VM has no memory for another thread"};
  vm::enter_tenant(worker_env, version_.tenant);
  if (start_has_begun_.exchange(true)) app_->adopt_thread(worker_env);
  return worker_env;
}

void RunningVersion::run_worker(const std::function<void()>& work) {
  work();
  if (std::exchange(worker_env, nullptr) != nullptr) vm_.detach();
}

// If no thread can be had, the future holds an error.
std::shared_future<void> RunningVersion::run_urgently(std::function<void()> step) {
  const auto task = std::make_shared<std::packaged_task<void()>>(std::move(step));
  pool_->submit_urgent([task, alive = shared_from_this()] { (*task)(); });
  return task->get_future();
}

// Returns whether the VM had to stop it.
template <typename Work>
bool RunningVersion::run_until(Deadline deadline, const Work& work) {
  JNIEnv* env = java();
  vm::begin_work(env, deadline);
  bool was_stopped = false;
  {
    const OnExit end{[&] { was_stopped = vm::end_work(env); }};
    work(env);
  }
  return was_stopped;
}

template <typename Work>
void RunningVersion::run_for_request(Deadline since, const Work& work) {
  const Duration limit = request_time_;
  if (++busy_workers_ >= workers_.max) last_worker_taken_ = deadline_in(Duration::zero());
  const OnExit free_again{[this] { --busy_workers_; }};
  const Deadline deadline = limit == Duration::zero() ? Deadline::max() : since + limit;
  if (run_until(deadline, work) && has_passed(deadline)) {
    vm::report_limit_hit(version_.tenant, vm::Limit::request_time, "a request was stopped after " + to_string(limit));
  }
}

bool RunningVersion::is_stuck() const {
  return busy_workers_ >= workers_.max && has_passed(last_worker_taken_.load() + time_until_stuck);
}

void RunningVersion::apply_limits(const AppLimits& limits) {
  request_time_ = limits.request_time.value_or(Duration::zero());
  vm::limit_tenant(version_.tenant, tenant_limits(limits));
}

// --- Starting and stopping -------------------------------------------------------------------------------------------

void RunningVersion::start(ServletEngine& engine) {
  vm::set_up_tenant(version_.tenant, tenant_setup(version_));
  apply_limits(version_.settings.limits);
  pool_.emplace(
      workers_,
      [weak = weak_from_this()](const std::function<void()>& work) {
        const auto self = weak.lock();
        self ? self->run_worker(work) : work();
      },
      &loop_);
  app_ = engine.create_app(version_, *this);
  started_ = run_urgently([this] { run_until(Deadline::max(), [&](JNIEnv* env) { app_->start(env); }); });
  try {
    if (started_.wait_for(version_.settings.start_time) == std::future_status::timeout) {
      throw DeployError{DeployError::Kind::failed_to_start,
                        "it did not start within " + to_string(version_.settings.start_time),
                        "Find what its start-up code waits for, or raise start_time."};
    }
    started_.get();
  } catch (const DeployError&) {
    stop();
    throw;
  } catch (const std::exception& error) {
    stop();
    throw DeployError{DeployError::Kind::failed_to_start, error.what()};
  }
}

void RunningVersion::stop() {
  vm::prepare_to_stop(version_.tenant);
  cut_off_exchanges();
  cancel_tasks();
  run_shutdown_code();
  pool_->close();
  pool_->join(deadline_in(moment_to_react));
  vm::stop_tenant(version_.tenant);
  if (pool_->join(deadline_in(moment_to_react))) return app_.reset();
  spdlog::warn("{} version {} has stopped, but {} of its workers are stuck in native code, which keeps it in memory",
               version_.name, version_.number, pool_->threads());
}

void RunningVersion::run_shutdown_code() {
  const std::shared_future<void> stopped = run_urgently([this] {
    started_.wait();
    try {
      run_until(deadline_in(time_to_stop), [&](JNIEnv* env) { app_->stop(env); });
    } catch (const std::exception& error) {
      spdlog::error("{} version {} did not stop cleanly: {:?}", version_.name, version_.number, error.what());
    }
  });
  if (started_.wait_for(moment_to_react) == std::future_status::timeout) return;
  stopped.wait_for(time_to_stop + moment_to_react);
  run_urgently([this] { vm::run_exit_hooks(java()); }).wait_for(time_for_exit_hooks);
}

void RunningVersion::cut_off_exchanges() {
  for (const auto step : {&HttpExchange::stop, &HttpExchange::abort}) {
    std::unique_lock lock{mutex_};
    const std::vector<std::shared_ptr<Exchange>> remaining{exchanges_.begin(), exchanges_.end()};
    lock.unlock();
    for (const auto& exchange : remaining) (static_cast<HttpExchange&>(*exchange).*step)();
    vm::cut_work_short(version_.tenant);
    wait_until_idle(deadline_in(moment_to_react));
  }
}

void RunningVersion::cancel_tasks() {
  std::map<std::uint64_t, Delayed> cancelled;  // destroyed outside the lock
  std::unique_lock lock{mutex_};
  stopping_ = true;
  cancelled.swap(delayed_);
  went_idle_.wait_for(lock, moment_to_react, [&] { return running_tasks_ == 0; });
}

// --- Exchanges -------------------------------------------------------------------------------------------------------

void RunningVersion::accept(const std::shared_ptr<HttpExchange>& exchange) {
  if (const auto reply = app_->ready_reply(*exchange)) {
    metrics_->record(reply->status, std::chrono::steady_clock::now() - exchange->arrived());
    return exchange->reply(*reply);
  }
  {
    const std::lock_guard lock{mutex_};
    exchanges_.insert(exchange);
  }
  exchange->hand_to(shared_from_this());
}

// A request's time includes its wait for a worker, so one that has used it up in the queue is not begun.
void RunningVersion::service(Exchange& exchange) {
  const Deadline since = static_cast<HttpExchange&>(exchange).due_since();
  if (const Duration limit = request_time_; limit != Duration::zero() && has_passed(since + limit)) {
    vm::report_limit_hit(version_.tenant, vm::Limit::request_time, "requests that have waited too long get 503");
    return exchange.respond(503, "Retry-After: 1\r\n", 0);
  }
  run_for_request(since, [&](JNIEnv* env) { app_->service(env, exchange); });
}

void RunningVersion::resume(Exchange& exchange, ExchangeEvent event) {
  run_for_request(deadline_in(Duration::zero()), [&](JNIEnv* env) { app_->resume(env, exchange, event); });
}

void RunningVersion::ended(HttpExchange& exchange) {
  const std::lock_guard lock{mutex_};
  exchanges_.erase(exchange.shared_from_this());
  if (exchanges_.empty()) went_idle_.notify_all();
}

bool RunningVersion::wait_until_idle(Deadline deadline) {
  std::unique_lock lock{mutex_};
  return went_idle_.wait_until(lock, deadline, [&] { return exchanges_.empty(); });
}

// --- Questions -------------------------------------------------------------------------------------------------------

template <typename Result>
Result RunningVersion::ask(std::function<Result(JNIEnv*)> question) {
  const auto answer = std::make_shared<Result>();
  const auto asked = run_urgently([this, question = std::move(question), answer] { *answer = question(java()); });
  return asked.wait_for(time_to_answer) == std::future_status::ready ? std::move(*answer) : Result{};
}

LoaderChain RunningVersion::loaders(const std::string& class_name) {
  return ask<LoaderChain>([this, class_name](JNIEnv* env) {
    app_->adopt_thread(env);  // the app may have changed the context loader
    return inspect_context_loader(env, class_name, version_.folder);
  });
}

SessionCensus RunningVersion::sessions() {
  return ask<SessionCensus>([this](JNIEnv* env) { return app_->sessions(env); });
}

std::size_t RunningVersion::expire_sessions(Duration idle) {
  return ask<std::size_t>([this, idle](JNIEnv* env) { return app_->expire_sessions(env, idle); });
}

// --- The engine's tasks ----------------------------------------------------------------------------------------------

void RunningVersion::submit(AppWorkers::Task task) {
  pool_->submit([weak = weak_from_this(), task = std::move(task)] {
    if (const auto self = weak.lock()) self->run_task(task);
  });
}

void RunningVersion::submit_after(Duration delay, AppWorkers::Task task) {
  const std::lock_guard lock{mutex_};
  if (stopping_) return;
  const std::uint64_t key = ++delays_made_;
  const auto when_due = [weak = weak_from_this(), key] {
    const auto self = weak.lock();
    if (!self) return;
    std::unique_lock lock{self->mutex_};
    auto due = self->delayed_.extract(key);
    lock.unlock();
    if (due) self->submit(std::move(due.mapped().task));
  };
  delayed_.emplace(key, Delayed{std::move(task), loop_.after(delay, when_due)});
}

void RunningVersion::run_task(const AppWorkers::Task& task) {
  std::unique_lock lock{mutex_};
  if (stopping_) return;
  ++running_tasks_;
  lock.unlock();
  try {
    run_for_request(deadline_in(Duration::zero()), task);
  } catch (const std::exception& error) {
    spdlog::error("a task of {} failed: {:?}", version_.name, error.what());
  }
  lock.lock();
  if (--running_tasks_ == 0) went_idle_.notify_all();
}

}  // namespace insula
