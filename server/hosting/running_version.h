#pragma once

#include <atomic>
#include <condition_variable>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_set>

#include "server/hosting/java_vm.h"
#include "server/hosting/router.h"
#include "server/http/http_exchange.h"
#include "server/metrics/request_metrics.h"
#include "server/servlet_engine.h"
#include "server/worker_pool.h"

namespace insula {

// One version of an app with its workers and the exchanges that it has accepted. All its Java runs on those workers,
// each of which keeps this object alive: a version whose code never returns can be given up on, but not freed.
class RunningVersion final : public Router::Destination,
                             public ExchangeHandler,
                             public AppWorkers,
                             public std::enable_shared_from_this<RunningVersion> {
 public:
  RunningVersion(AppVersion version, const JavaVm& vm, EventLoop& loop, std::shared_ptr<RequestMetrics> metrics);

  // Throws DeployError, having stopped what it started.
  void start(ServletEngine& engine);
  // Returns false if it still has exchanges at `deadline`.
  bool wait_until_idle(Deadline deadline);
  void stop();
  void apply_limits(const AppLimits& limits);
  std::shared_ptr<const void> keep_libraries() const { return app_->keep_libraries(); }

  const AppVersion& version() const { return version_; }

  void accept(const std::shared_ptr<HttpExchange>& exchange) override;
  bool holds_session_of(const Exchange& exchange) const override { return app_->holds_session_of(exchange); }

  // These give nothing if Java does not answer in time.
  LoaderChain loaders(const std::string& class_name);
  SessionCensus sessions();
  std::size_t expire_sessions(Duration idle);

  bool admit(ExchangeHandler::Task task) override { return !is_stuck() && pool_->try_submit(std::move(task)); }
  bool readmit(ExchangeHandler::Task task) override { return pool_->submit(std::move(task)); }
  void service(Exchange& exchange) override;
  void resume(Exchange& exchange, ExchangeEvent event) override;
  void answered(unsigned status, std::chrono::nanoseconds time) override { metrics_->record(status, time); }
  void ended(HttpExchange& exchange) override;

  void submit(AppWorkers::Task task) override;
  void submit_after(Duration delay, AppWorkers::Task task) override;

 private:
  struct Delayed {
    AppWorkers::Task task;
    EventLoop::Timer timer;
  };

  JNIEnv* java();
  void run_worker(const std::function<void()>& work);
  void run_task(const AppWorkers::Task& task);
  std::shared_future<void> run_urgently(std::function<void()> step);
  template <typename Result>
  Result ask(std::function<Result(JNIEnv*)> question);
  template <typename Work>
  bool run_until(Deadline deadline, const Work& work);
  template <typename Work>
  void run_for_request(Deadline since, const Work& work);
  bool is_stuck() const;
  void run_shutdown_code();
  void cut_off_exchanges();
  void cancel_tasks();

  const AppVersion version_;
  const JavaVm& vm_;
  EventLoop& loop_;
  const std::shared_ptr<RequestMetrics> metrics_;
  const WorkerSettings workers_;
  std::optional<WorkerPool> pool_;
  std::atomic<Duration> request_time_{};  // zero: no limit
  std::atomic<unsigned> busy_workers_ = 0;
  std::atomic<Deadline> last_worker_taken_{};
  std::shared_future<void> started_;
  std::atomic<bool> start_has_begun_ = false;
  std::atomic<unsigned> workers_made_ = 0;

  std::mutex mutex_;
  std::condition_variable went_idle_;
  std::unordered_set<std::shared_ptr<Exchange>> exchanges_;
  std::map<std::uint64_t, Delayed> delayed_;
  std::uint64_t delays_made_ = 0;
  unsigned running_tasks_ = 0;
  bool stopping_ = false;

  std::unique_ptr<ServletApp> app_;  // last, as it may use the rest while it is destroyed
};

}  // namespace insula
