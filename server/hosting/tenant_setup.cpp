#include "server/hosting/tenant_setup.h"

#include <fmt/core.h>

#include "server/hosting/app_log.h"
#include "server/servlet/natives.h"

namespace insula {
namespace {

class VersionListener final : public vm::TenantListener {
 public:
  explicit VersionListener(const AppVersion& version)
      : name_{version.name},
        number_{version.number},
        log_{version.name, version.log_file},
        collapse_{version.on_collapse} {}

  void on_output(std::string_view bytes) override { log_.write(bytes); }

  void on_notice(const std::string& text) override {
    servlet::log_for_app(servlet::LogLevel::warning, name_, fmt::format("version {} {}", number_, text));
  }

  void on_collapse(const std::string& reason, bool should_restart) override {
    AppLog::note(name_, fmt::format("version {} cannot go on: {}", number_, reason));
    collapse_(reason, should_restart);
  }

 private:
  const std::string name_;
  const std::uint64_t number_;
  const AppLog log_;
  const std::function<void(const std::string&, bool)> collapse_;
};

}  // namespace

vm::TenantLimits tenant_limits(const AppLimits& limits) {
  return {.heap = limits.heap.value_or(Bytes{}).count,
          .metaspace = limits.metaspace.value_or(Bytes{}).count,
          .direct_memory = limits.direct_memory ? std::max<std::uint64_t>(limits.direct_memory->count, 1) : 0,
          .threads = limits.threads.value_or(0),
          .open_files = limits.open_files.value_or(0),
          .cpu = limits.cpu.value_or(0),
          .request_time = limits.request_time.value_or(Duration{})};
}

vm::TenantSetup tenant_setup(const AppVersion& version) {
  return {.version = version.number,
          .limits = tenant_limits(version.settings.limits),
          .properties = version.settings.properties,
          .listener = std::make_shared<VersionListener>(version)};
}

}  // namespace insula
