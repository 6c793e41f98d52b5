#include "tenancy/app.h"

#include <fmt/core.h>
#include <sys/resource.h>

namespace insula::vm {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t default_thread_limit = 4000;
constexpr auto time_between_notices = 10s;

// An app is restarted at so many strikes in the window. Those that follow each other closely count as one.
constexpr std::size_t strikes_until_restart = 5;
constexpr auto strike_window = 60s;
constexpr auto time_between_strikes = 1s;

std::uint64_t process_file_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

}  // namespace

TenantLimits App::limits() const {
  const std::lock_guard lock{mutex_};
  return limits_;
}

void App::set_limits(TenantLimits limits) {
  if (limits.direct_memory == 0) limits.direct_memory = limits.heap;
  if (limits.threads == 0) limits.threads = default_thread_limit;
  if (limits.open_files == 0) limits.open_files = process_file_limit() / 4;
  const std::lock_guard lock{mutex_};
  limits_ = limits;
  next_heap_review = 0;
}

void App::notice(const std::string& text) const {
  if (setup.listener) setup.listener->on_notice(text);
}

void App::hit(Limit limit, const std::string& consequence) {
  const auto index = static_cast<std::size_t>(limit);
  ++limit_hits[index];
  {
    const std::lock_guard lock{mutex_};
    if (Clock::now() < quiet_until_[index]) return;
    quiet_until_[index] = deadline_after(time_between_notices);
  }
  notice(fmt::format("is at its {} limit, so {}", limit_names[index], consequence));
}

void App::strike(Limit limit) {
  {
    const std::lock_guard lock{mutex_};
    const Deadline now = Clock::now();
    if (!strikes_.empty() && now - strikes_.back() < time_between_strikes) return;
    strikes_.push_back(now);
    while (now - strikes_.front() > strike_window) strikes_.pop_front();
    if (strikes_.size() < strikes_until_restart) return;
  }
  collapse(fmt::format("it keeps hitting its {} limit", limit_names[static_cast<std::size_t>(limit)]), true);
}

void App::collapse(const std::string& reason, bool should_restart) {
  {
    const std::lock_guard lock{mutex_};
    if (is_closing || std::exchange(has_collapsed_, true)) return;
  }
  if (setup.listener) setup.listener->on_collapse(reason, should_restart);
}

std::string describe_size(std::uint64_t bytes) {
  const auto [unit, name] = bytes >= 1000 * MiB   ? std::pair{GiB, "GiB"}
                            : bytes >= 1000 * KiB ? std::pair{MiB, "MiB"}
                                                  : std::pair{KiB, "KiB"};
  return fmt::format("{:.3g} {}", static_cast<double>(bytes) / static_cast<double>(unit), name);
}

}  // namespace insula::vm
