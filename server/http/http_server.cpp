#include "server/http/http_server.h"

#include <thread>

#include "config/quantities.h"

namespace insula {

HttpServer::HttpServer(const ListenAddress& address, const HttpSettings& settings, unsigned io_threads)
    : context_{.settings = settings}, loop_{io_threads}, listener_{loop_, address} {
  if (!settings.access_log) return;
  context_.access_log.emplace(*settings.access_log);
  loop_.post([this] { keep_flushing_access_log(); });
}

HttpServer::~HttpServer() { loop_.stop(); }

void HttpServer::secure(TlsIdentity identity) { identity_ = std::make_shared<const TlsIdentity>(std::move(identity)); }

std::string HttpServer::url() const { return (identity_.load() ? "https://" : "http://") + to_string(address()); }

void HttpServer::keep_flushing_access_log() {
  context_.access_log->flush();
  next_flush_ = loop_.after(std::chrono::seconds{1}, [this] { keep_flushing_access_log(); });
}

void HttpServer::start(Dispatcher& dispatcher) {
  context_.dispatcher = &dispatcher;
  listener_.start([this](std::unique_ptr<Socket> socket) {
    if (const auto identity = identity_.load()) socket->secure(*identity);
    std::make_shared<Connection>(context_, loop_, std::move(socket))->start();
  });
}

void HttpServer::stop_accepting() {
  listener_.close();
  context_.stopping = true;
  loop_.wake_sockets();
}

bool HttpServer::wait_until_closed(Deadline deadline) {
  while (context_.open_connections > 0 && !has_passed(deadline)) {
    loop_.wake_sockets();  // those that have gone idle since the last time
    std::this_thread::sleep_for(Duration{5});
  }
  if (context_.access_log) context_.access_log->flush();
  return context_.open_connections == 0;
}

}  // namespace insula
