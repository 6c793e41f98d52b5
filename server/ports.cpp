#include "server/ports.h"

#include <algorithm>

#include "insula/vm.h"

namespace insula {
namespace {

// I/O threads only parse heads, so one keeps several cores' workers busy.
unsigned io_threads_for_apps() { return std::clamp(vm::usable_processors() / 4, 1U, 4U); }

// The daemon's own log has the changes, and the rest is polling.
HttpSettings without_access_log(const HttpSettings& settings) {
  HttpSettings quiet = settings;
  quiet.access_log.reset();
  return quiet;
}

}  // namespace

Ports::Ports(const Settings& settings)
    : apps{settings.listen, settings.http, io_threads_for_apps()},
      admin{settings.admin.listen, without_access_log(settings.http), 1} {
  install(settings.tls, settings.admin.tls);
}

void Ports::load_certificates(const Settings& settings) {
  const std::lock_guard lock{mutex_};
  install(apps_tls_ && settings.tls ? settings.tls : apps_tls_,
          admin_tls_ && settings.admin.tls ? settings.admin.tls : admin_tls_);
}

void Ports::reload_certificates() {
  const std::lock_guard lock{mutex_};
  if (!apps_tls_ && !admin_tls_) throw std::runtime_error{"neither port has TLS"};
  install(apps_tls_, admin_tls_);
}

void Ports::install(const std::optional<TlsSettings>& for_apps, const std::optional<TlsSettings>& for_admin) {
  const std::optional<TlsIdentity> apps_identity{for_apps};
  const std::optional<TlsIdentity> admin_identity{for_admin};
  if (apps_identity) apps.secure(*apps_identity);
  if (admin_identity) admin.secure(*admin_identity);
  apps_tls_ = for_apps;
  admin_tls_ = for_admin;
}

void Ports::close(Deadline deadline) {
  admin.stop_accepting();
  for (HttpServer* server : {&apps, &admin}) {
    server->wait_until_closed(deadline);
    server->loop().stop();
  }
}

}  // namespace insula
