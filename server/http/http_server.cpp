#include "server/http/http_server.h"

#include <thread>

namespace insula {

HttpServer::HttpServer(const ListenAddress& address, const HttpSettings& settings, unsigned io_threads)
    : context_{.settings = settings}, loop_{io_threads}, listener_{loop_, address} {}

HttpServer::~HttpServer() { loop_.stop(); }

void HttpServer::start(Dispatcher& dispatcher) {
  context_.dispatcher = &dispatcher;
  listener_.start([this](std::unique_ptr<Socket> socket) {
    std::make_shared<Connection>(context_, loop_, std::move(socket))->start();
  });
}

void HttpServer::stop_accepting() {
  listener_.close();
  context_.stopping = true;
  loop_.wake_sockets();
}

bool HttpServer::wait_until_closed(Deadline deadline) {
  while (context_.open_connections > 0) {
    if (has_passed(deadline)) return false;
    loop_.wake_sockets();  // those that have gone idle since the last time
    std::this_thread::sleep_for(Duration{5});
  }
  return true;
}

}  // namespace insula
