#pragma once

#include "server/http/connection.h"
#include "server/http/dispatcher.h"
#include "server/http/event_loop.h"
#include "server/http/tls.h"

namespace insula {

// One port, with I/O threads of its own. Its exchanges must be gone before it is destroyed.
class HttpServer {
 public:
  // Takes the port. Throws std::runtime_error, with one line for the operator.
  HttpServer(const ListenAddress& address, const HttpSettings& settings, unsigned io_threads);
  ~HttpServer();

  // Connections from here on speak TLS with this identity. May be called at any time.
  void secure(TlsIdentity identity);
  void start(Dispatcher& dispatcher);

  // Refuses new connections, and closes each open one as soon as it has no request.
  void stop_accepting();
  // After that: returns false if some were still open at `deadline`.
  bool wait_until_closed(Deadline deadline);

  const ListenAddress& address() const { return listener_.address(); }
  std::string url() const;
  unsigned open_connections() const { return context_.open_connections; }
  EventLoop& loop() { return loop_; }

 private:
  void keep_flushing_access_log();

  ServerContext context_;  // outlives the loop, whose pending callbacks own connections
  EventLoop loop_;
  Listener listener_;
  EventLoop::Timer next_flush_;
  std::atomic<std::shared_ptr<const TlsIdentity>> identity_;
};

}  // namespace insula
