#pragma once

#include <mutex>

#include "config/settings.h"
#include "server/http/http_server.h"

namespace insula {

// The daemon's two servers and their certificates. What can fail throws std::runtime_error, with one line for the
// operator, having changed nothing.
class Ports {
 public:
  explicit Ports(const Settings& settings);

  // A port keeps TLS, or its lack of it, whatever `settings` say.
  void load_certificates(const Settings& settings);
  // From the files that were named last.
  void reload_certificates();

  // Waits until `deadline` at most for the open connections to finish.
  void close(Deadline deadline);

  HttpServer apps;
  HttpServer admin;

 private:
  void install(const std::optional<TlsSettings>& for_apps, const std::optional<TlsSettings>& for_admin);

  std::mutex mutex_;
  std::optional<TlsSettings> apps_tls_;
  std::optional<TlsSettings> admin_tls_;
};

}  // namespace insula
