// The server over real loopback sockets, with C++ functions for apps.
#include "server/http/http_server.h"

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <array>
#include <future>
#include <thread>

#include "config/app_name.h"
#include "server/hosting/router.h"
#include "server/http/http_exchange.h"
#include "server/worker_pool.h"

namespace insula {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

class Client {
 public:
  explicit Client(std::uint16_t port) {
    const timeval patience{.tv_sec = 60};
    ::setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  }
  Client(const Client&) = delete;
  ~Client() { ::close(socket_); }

  void send(std::string_view bytes) const { ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL); }

  // Up to and including `mark`, or to the end; without Date fields.
  std::string read(std::string_view mark = {}) {
    std::array<char, 1 << 16> piece{};
    while (mark.empty() || unread_.find(mark) == std::string::npos) {
      const ssize_t size = ::recv(socket_, piece.data(), piece.size(), 0);
      EXPECT_FALSE(size < 0 && errno == EAGAIN) << "the server neither answers nor closes";
      if (size <= 0) break;
      unread_.append(piece.data(), size);
    }
    const std::size_t found = mark.empty() ? std::string::npos : unread_.find(mark);
    std::string text = unread_.substr(0, found == std::string::npos ? found : found + mark.size());
    unread_.erase(0, text.size());
    for (std::size_t at = 0; (at = text.find("Date: ", at)) != std::string::npos;) {
      text.erase(at, text.find('\n', at) + 1 - at);
    }
    return text;
  }

 private:
  const int socket_ = ::socket(AF_INET, SOCK_STREAM, 0);
  std::string unread_;
};

struct FunctionApp final : Router::Destination, ExchangeHandler, std::enable_shared_from_this<FunctionApp> {
  void accept(const std::shared_ptr<HttpExchange>& exchange) override {
    {
      const std::lock_guard lock{mutex};
      last = exchange;
    }
    exchange->hand_to(shared_from_this());
  }
  bool admit(Task task) override { return !sheds && pool.try_submit(std::move(task)); }
  bool readmit(Task task) override { return pool.submit(std::move(task)); }
  void service(Exchange& exchange) override { on_request(exchange); }
  void resume(Exchange& exchange, ExchangeEvent event) override { on_event(exchange, event); }

  std::shared_ptr<HttpExchange> last_exchange() {
    const std::lock_guard lock{mutex};
    return last;
  }

  std::function<void(Exchange&)> on_request;
  std::function<void(Exchange&, ExchangeEvent)> on_event;
  bool sheds = false;
  std::mutex mutex;
  std::shared_ptr<HttpExchange> last;
  WorkerPool pool{{}, [](const std::function<void()>& work) { work(); }};
};

void answer_with(Exchange& exchange, std::string_view text) {
  exchange.respond(200, {}, text.size());
  exchange.finish(text, {});
}

void echo_body(Exchange& exchange) {
  std::string body;
  std::array<char, 1000> piece{};
  while (const std::size_t size = exchange.read(piece)) body.append(piece.data(), size);
  answer_with(exchange, "<" + body + ">");
}

std::string request(const std::string& line, const std::string& fields = "Connection: close\r\n") {
  return line + " HTTP/1.1\r\nHost: a\r\n" + fields + "\r\n";
}

std::string ok_with(const std::string& body) {
  return "HTTP/1.1 200 OK\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

class Serving : public testing::Test {
 protected:
  static constexpr std::size_t more_than_sockets_hold = 32 << 20;

  FunctionApp& serve(std::function<void(Exchange&)> on_request, const std::string& context_path = "") {
    if (!server_) server_.emplace(ListenAddress{"127.0.0.1", 0}, settings_, 2).start(router_);
    const auto app = apps_.emplace_back(std::make_shared<FunctionApp>());
    app->on_request = std::move(on_request);
    router_.publish(app_name_for(context_path, {}), app);
    return *app;
  }

  Client connect() { return Client{server_->address().port}; }

  std::string ask(const std::string& bytes) {
    Client client = connect();
    client.send(bytes);
    return client.read();
  }

  void TearDown() override {
    server_->stop_accepting();
    EXPECT_TRUE(server_->wait_until_closed(deadline_in(std::chrono::minutes{1})));
    server_->loop().stop();
    for (const auto& app : apps_) {
      app->pool.close();
      EXPECT_TRUE(app->pool.join(deadline_in(std::chrono::minutes{1})));
      app->last = nullptr;
    }
  }

  HttpSettings settings_;
  Router router_;
  std::vector<std::shared_ptr<FunctionApp>> apps_;
  std::optional<HttpServer> server_;
};

TEST_F(Serving, RoutesByTheLongestContextPath) {
  const auto says = [](const char* name) { return [name](Exchange& exchange) { answer_with(exchange, name); }; };
  const FunctionApp& old_shop = serve(says("old"), "/shop");
  EXPECT_THAT(ask(request("GET /shopping")), StartsWith("HTTP/1.1 404"));
  serve(says("root"));
  EXPECT_THAT(ask(request("GET /shopping")), EndsWith("root"));
  EXPECT_THAT(ask(request("GET /x/../sh%6fp;v=1/cart")), EndsWith("old"));

  const FunctionApp& new_shop = serve(says("new"), "/shop");
  router_.withdraw("shop", old_shop);
  EXPECT_THAT(ask(request("GET /shop")), EndsWith("new"));
  router_.set_reserved("shop", true);
  router_.withdraw("shop", new_shop);
  EXPECT_THAT(ask(request("GET /shop/")), StartsWith("HTTP/1.1 503"));
}

TEST_F(Serving, AnswersPipelinedRequestsInOrderPastAnUnreadBody) {
  serve([](Exchange& exchange) { answer_with(exchange, exchange.path()); });
  Client client = connect();
  client.send(request("POST /a", "Content-Length: 5\r\n") + "ab");
  EXPECT_EQ(client.read("/a"), ok_with("/a"));
  client.send("cde" + request("HEAD /b", "") + request("GET /c", ""));
  EXPECT_EQ(client.read("/c"), "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n" + ok_with("/c"));
}

TEST_F(Serving, FramesABodyOfUnknownLengthAsTheClientCanRead) {
  serve([](Exchange& exchange) {
    exchange.respond(exchange.path() == "/none" ? 204 : 200, "X: y\r\n", std::nullopt);
    exchange.write(std::string_view{"abc"});
    exchange.finish(std::string_view{"d"}, "Sum: 4\r\n");
  });
  EXPECT_EQ(ask(request("GET /")),
            "HTTP/1.1 200 OK\r\nX: y\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
            "3\r\nabc\r\n1\r\nd\r\n0\r\nSum: 4\r\n\r\n");
  EXPECT_EQ(ask("GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n"),
            "HTTP/1.1 200 OK\r\nX: y\r\nConnection: close\r\n\r\nabcd");
  EXPECT_EQ(ask(request("GET /none")), "HTTP/1.1 204 No Content\r\nX: y\r\nConnection: close\r\n\r\n");
}

TEST_F(Serving, ABodyOfTheWrongLengthCannotCorruptTheNextResponse) {
  serve([](Exchange& exchange) {
    exchange.respond(200, {}, 3);
    exchange.write(exchange.path());
  });
  EXPECT_EQ(ask(request("GET /long", "") + request("GET /", "") + request("GET /unseen", "")),
            ok_with("/lo") + "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\n/");
}

TEST_F(Serving, AsksForAnExpectedBodyOnlyIfItIsRead) {
  serve(echo_body, "/reads");
  const std::string expecting = "Content-Length: 2\r\nExpect: 100-continue\r\n";
  Client client = connect();
  client.send(request("PUT /reads", expecting));
  EXPECT_EQ(client.read("\r\n\r\n"), "HTTP/1.1 100 Continue\r\n\r\n");
  client.send("ab" + request("PUT /nowhere", expecting));
  EXPECT_EQ(client.read(">"), ok_with("<ab>"));
  EXPECT_THAT(client.read(), AllOf(StartsWith("HTTP/1.1 404"), HasSubstr("Connection: close")));
}

TEST_F(Serving, StreamsLargeBodiesBothWays) {
  serve(echo_body);
  const std::string body(more_than_sockets_hold, 'x');
  const std::string fields = "Connection: close\r\nContent-Length: " + std::to_string(body.size()) + "\r\n";
  EXPECT_TRUE(ask(request("PUT /", fields) + body).ends_with("<" + body + ">"));
}

TEST_F(Serving, SendsARangeOfAFile) {
  const int file = ::memfd_create("digits", 0);
  ASSERT_EQ(::write(file, "0123456789", 10), 10);
  serve([&](Exchange& exchange) { exchange.send_file(file, 2, 3); });
  EXPECT_THAT(ask(request("GET /")), EndsWith("\r\n\r\n3\r\n234\r\n0\r\n\r\n"));
  ::close(file);
}

TEST_F(Serving, BadAndStalledRequestsGetAnErrorAndAClose) {
  settings_.head_time = settings_.stall_time = Duration{300};
  serve(echo_body);
  EXPECT_THAT(ask("nonsense\r\n\r\n"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(ask(request("PUT /", "Transfer-Encoding: chunked\r\n") + "zz\r\n"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(ask("GET / HTTP/1.1\r\nHo"), StartsWith("HTTP/1.1 408"));
  EXPECT_THAT(ask(request("PUT /", "Content-Length: 2\r\n") + "a"), StartsWith("HTTP/1.1 408"));
  EXPECT_EQ(ask(""), "");
}

TEST_F(Serving, AnIdleConnectionIsClosed) {
  settings_.idle_time = Duration{1};
  serve(echo_body);
  EXPECT_EQ(ask(request("GET /", "")), ok_with("<>"));
}

TEST_F(Serving, AClientThatStopsReadingFreesItsWorker) {
  settings_.stall_time = Duration{50};
  std::promise<ExchangeError::Kind> failure;
  serve([&](Exchange& exchange) {
    try {
      exchange.write(std::string(more_than_sockets_hold, 'x'));
    } catch (const ExchangeError& error) {
      failure.set_value(error.kind());
    }
  });
  const Client client = connect();
  client.send(request("GET /"));
  EXPECT_EQ(failure.get_future().get(), ExchangeError::Kind::stalled);
}

TEST_F(Serving, ShedsWhatItHasNoRoomFor) {
  settings_.max_connections = 1;
  serve(echo_body).sheds = true;
  Client first = connect();
  first.send(request("GET /", ""));
  EXPECT_THAT(first.read("waiting"), AllOf(StartsWith("HTTP/1.1 503"), HasSubstr("Retry-After")));
  EXPECT_THAT(ask(request("GET /")), HasSubstr("too many connections"));
}

TEST_F(Serving, AHandlerThatThrowsIsA500OrABrokenResponse) {
  serve([](Exchange& exchange) {
    exchange.respond(200, {}, std::nullopt);
    if (exchange.path() == "/late") exchange.write(std::string_view{"a"});
    throw std::runtime_error{"secret"};
  });
  EXPECT_THAT(ask(request("GET /")), AllOf(StartsWith("HTTP/1.1 500"), Not(HasSubstr("secret"))));
  EXPECT_THAT(ask(request("GET /late", "")), EndsWith("1\r\na\r\n"));
}

TEST_F(Serving, ASuspendedExchangeIsFinishedFromAnyThreadAndThenInert) {
  std::promise<void> suspended;
  FunctionApp& app = serve([&](Exchange& exchange) {
    exchange.suspend();
    suspended.set_value();
  });
  serve(echo_body, "/next");
  Client client = connect();
  client.send(request("GET /", ""));
  suspended.get_future().wait();
  const auto exchange = app.last_exchange();
  answer_with(*exchange, "later");
  exchange->complete();
  client.send(request("GET /next", ""));
  EXPECT_EQ(client.read(">"), ok_with("later") + ok_with("<>"));

  EXPECT_THROW(exchange->write(std::string_view{"stray"}), ExchangeError);
  exchange->abort();
  client.send(request("GET /next", ""));
  EXPECT_EQ(client.read(">"), ok_with("<>"));
}

TEST_F(Serving, EventsComeOneAtATimeAndATimeoutIsReplaced) {
  serve([](Exchange& exchange) {
    exchange.suspend();
    exchange.set_timeout(Duration::max());
    exchange.wake();
    exchange.wake();
  }).on_event = [](Exchange& exchange, ExchangeEvent event) {
    exchange.write(std::string_view{event == ExchangeEvent::woken ? "woken " : "timeout"});
    event == ExchangeEvent::woken ? exchange.set_timeout(Duration{1}) : exchange.complete();
  };
  EXPECT_THAT(ask("GET / HTTP/1.0\r\n\r\n"), EndsWith("\r\n\r\nwoken timeout"));
}

TEST_F(Serving, StoppingOffersOneLastEventAndThenAborts) {
  FunctionApp& app = serve([](Exchange& exchange) {
    exchange.suspend();
    exchange.write(std::string_view{"open"});
  });
  app.on_event = [](Exchange& exchange, ExchangeEvent event) {
    if (event == ExchangeEvent::stopping) exchange.write(std::string_view{"bye"});
  };
  Client client = connect();
  client.send(request("GET /", ""));
  client.read("open\r\n");
  app.last_exchange()->stop();
  EXPECT_EQ(client.read(), "3\r\nbye\r\n");
}

TEST_F(Serving, AnUpgradedConnectionEchoesWithoutBlocking) {
  const std::string flood(more_than_sockets_hold, 'x');
  serve([](Exchange& exchange) {
    exchange.suspend();
    exchange.respond(101, "Connection: upgrade\r\n", std::nullopt);
    exchange.write({});
    exchange.await_readable();
  }).on_event = [&](Exchange& exchange, ExchangeEvent) {
    for (char byte = 0; exchange.try_write({});) {
      if (!exchange.try_read({&byte, 1})) return exchange.await_readable();
      if (byte == '.') return exchange.complete();
      exchange.try_write(byte == '*' ? std::string_view{flood} : std::string_view{&byte, 1});
    }
    exchange.await_writable();
  };
  Client client = connect();
  client.send(request("GET /", "") + "a!");
  EXPECT_EQ(client.read("!"), "HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\n\r\na!");
  client.send("b*c.");
  EXPECT_TRUE(client.read() == "b" + flood + "c");
}

TEST_F(Serving, ShutdownClosesIdleConnectionsAndFinishesBusyOnes) {
  serve(echo_body);
  Client idle = connect();
  Client busy = connect();
  idle.send(request("GET /", ""));
  idle.read(">");
  busy.send(request("PUT /", "Content-Length: 1\r\nExpect: 100-continue\r\n"));
  busy.read("\r\n\r\n");
  server_->stop_accepting();
  server_->wait_until_closed(deadline_in(Duration{100}));
  busy.send("a");
  EXPECT_THAT(busy.read(), EndsWith("Connection: close\r\n\r\n<a>"));
  EXPECT_TRUE(server_->wait_until_closed(deadline_in(std::chrono::seconds{30})));
  EXPECT_EQ(idle.read(), "");
}

}  // namespace
}  // namespace insula
