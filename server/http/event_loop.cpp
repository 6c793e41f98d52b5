#include "server/http/event_loop.h"

#include <fcntl.h>
#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/sendfile.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/container/static_vector.hpp>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <unordered_set>
#include <vector>

#include "config/quantities.h"
#include "insula/vm.h"
#include "server/http/tls.h"

namespace insula {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

// Naming the executor spares every operation a type-erased one.
using LoopExecutor = asio::io_context::executor_type;
using LoopSocket = asio::basic_stream_socket<tcp, LoopExecutor>;
using LoopAcceptor = asio::basic_socket_acceptor<tcp, LoopExecutor>;

// Deadlines are swept rather than timed one by one, which would cost each request a timer and a wake-up.
constexpr Duration sweep_interval{500};
constexpr Duration helping_tick{1};

SocketAddress socket_address(const tcp::endpoint& endpoint) {
  asio::ip::address ip = endpoint.address();
  if (ip.is_v6() && ip.to_v6().is_v4_mapped()) ip = make_address_v4(asio::ip::v4_mapped, ip.to_v6());
  return {ip.to_string(), endpoint.port()};
}

template <class Call>
std::optional<std::size_t> transfer(Call call) {
  ssize_t moved = call();
  while (moved < 0 && errno == EINTR) moved = call();
  if (moved < 0 && errno == EAGAIN) return std::nullopt;
  return std::max<ssize_t>(moved, 0);
}

}  // namespace

struct Socket::State {
  State(EventLoop::State& loop, LoopSocket accepted)
      : loop{loop}, socket{std::move(accepted)}, descriptor{socket.native_handle()} {}

  void wake_if_due(Deadline now) {
    const std::lock_guard lock{mutex};
    if (std::ranges::min(deadlines) > now) return;
    deadlines.fill(Deadline::max());
    error_code ignored;
    ignored = socket.cancel(ignored);
  }

  // What to wait for on the socket itself; nothing, if TLS has input in hand.
  std::optional<Direction> underlying(Direction wanted) const {
    if (!tls || wanted == Direction::write) return wanted;
    const TlsStream::Awaits awaited = tls->reader_awaits();
    if (awaited == TlsStream::Awaits::nothing) return std::nullopt;
    return awaited == TlsStream::Awaits::room ? Direction::write : Direction::read;
  }

  EventLoop::State& loop;
  std::mutex mutex;  // guards the next two
  LoopSocket socket;
  std::array<Deadline, 2> deadlines{Deadline::max(), Deadline::max()};  // by Direction
  const int descriptor;
  std::unique_ptr<TlsStream> tls;
  SocketAddress remote;
  SocketAddress local;
};

// --- EventLoop -------------------------------------------------------------------------------------------------------

struct EventLoop::State {
  template <class Run>
  static bool logging_failure(Run run) {
    try {
      return run() > 0;
    } catch (const std::exception& error) {
      spdlog::error("an I/O callback failed: {}", error.what());
      return true;
    }
  }

  bool run_one() {
    return logging_failure([&] { return context.run_one(); });
  }

  void run() {
    while (run_one()) {
      while (was_helped && was_helped.exchange(false) && helpers > 0) stand_by();
    }
  }

  // Sleeps for a tick, and then does whatever the helpers have left of what was due before it.
  void stand_by() {
    logging_failure([&] { return context.poll_one(); });  // if work is waiting, this recruits another helper
    const auto is_reached = std::make_shared<std::atomic<bool>>();
    asio::post(context, [is_reached] { *is_reached = true; });
    std::unique_lock lock{helpers_mutex};
    helpers_left.wait_for(lock, helping_tick, [&] { return helpers == 0; });
    lock.unlock();
    while (!*is_reached && run_one()) {
    }
  }

  void wake_sockets_due(Deadline now) {
    const std::lock_guard lock{mutex};
    for (Socket::State* socket : sockets) socket->wake_if_due(now);
  }

  void keep_sweeping() {
    sweeper.expires_after(sweep_interval);
    sweeper.async_wait([this](error_code) {
      wake_sockets_due(std::chrono::steady_clock::now());
      keep_sweeping();
    });
  }

  std::mutex mutex;
  std::unordered_set<Socket::State*> sockets;  // outlives the context, whose pending callbacks own sockets
  asio::io_context context;
  asio::steady_timer sweeper{context};
  std::vector<std::thread> threads;

  const unsigned max_helpers = vm::usable_processors();
  std::mutex helpers_mutex;
  std::condition_variable helpers_left;
  std::atomic<unsigned> helpers = 0;  // changes under the mutex
  std::atomic<unsigned> helpers_in_callbacks = 0;
  std::atomic<bool> was_helped = false;
};

EventLoop::EventLoop(unsigned threads) : state_{std::make_unique<State>()} {
  state_->keep_sweeping();
  while (state_->threads.size() < threads) state_->threads.emplace_back([state = state_.get()] { state->run(); });
}

EventLoop::~EventLoop() { stop(); }

void EventLoop::post(Callback callback) { asio::post(state_->context, std::move(callback)); }

EventLoop::Timer EventLoop::after(Duration delay, Callback callback) {
  constexpr Duration longest = std::chrono::years{100};  // Java says "never" with Long.MAX_VALUE, which would overflow
  auto timer = std::make_shared<asio::steady_timer>(state_->context, std::min(delay, longest));
  timer->async_wait([callback = std::move(callback)](error_code cancelled) {
    if (!cancelled) callback();
  });
  return timer;
}

void EventLoop::wake_sockets() { state_->wake_sockets_due(Deadline::max()); }

void EventLoop::stop() {
  state_->context.stop();
  for (std::thread& thread : state_->threads) thread.join();
  state_->threads.clear();
  while (state_->helpers_in_callbacks > 0) std::this_thread::yield();
}

std::unique_ptr<EventLoop::Helper> EventLoop::Helper::join(EventLoop& loop) {
  State& state = *loop.state_;
  const std::lock_guard lock{state.helpers_mutex};
  if (state.helpers >= state.max_helpers) return nullptr;
  ++state.helpers;
  return std::unique_ptr<Helper>{new Helper{state}};
}

EventLoop::Helper::~Helper() {
  const std::lock_guard lock{loop_.helpers_mutex};
  if (--loop_.helpers == 0) loop_.helpers_left.notify_all();
}

bool EventLoop::Helper::run_one() {
  loop_.was_helped.store(true, std::memory_order_relaxed);
  ++loop_.helpers_in_callbacks;
  const bool ran = State::logging_failure([&] { return loop_.context.run_one_for(helping_tick); });
  --loop_.helpers_in_callbacks;
  return ran;
}

// --- Socket ----------------------------------------------------------------------------------------------------------

Socket::Socket(std::unique_ptr<State> state) : state_{std::move(state)} {
  error_code ignored;  // a peer that has already gone shows at the first read
  ::fcntl(state_->descriptor, F_SETFD, FD_CLOEXEC);
  ignored = state_->socket.non_blocking(true, ignored);
  ignored = state_->socket.set_option(tcp::no_delay{true}, ignored);
  state_->remote = socket_address(state_->socket.remote_endpoint(ignored));
  state_->local = socket_address(state_->socket.local_endpoint(ignored));
  const std::lock_guard lock{state_->loop.mutex};
  state_->loop.sockets.insert(state_.get());
}

Socket::~Socket() {
  const std::lock_guard lock{state_->loop.mutex};
  state_->loop.sockets.erase(state_.get());
}

void Socket::secure(const TlsIdentity& identity) {
  state_->tls = std::make_unique<TlsStream>(identity, state_->descriptor);
}

bool Socket::is_secure() const { return state_->tls != nullptr; }

std::optional<TlsFacts> Socket::tls_facts() const {
  return state_->tls ? std::optional{state_->tls->facts()} : std::nullopt;
}

std::optional<std::size_t> Socket::try_receive(std::span<char> into) {
  if (state_->tls) return state_->tls->try_receive(into);
  return transfer([&] { return ::recv(state_->descriptor, into.data(), into.size(), 0); });
}

std::optional<std::size_t> Socket::try_send(std::span<const std::string_view> parts, bool more_follows) {
  if (state_->tls) return state_->tls->try_send(parts);
  boost::container::static_vector<iovec, 4> vectors;
  for (const std::string_view part : parts) {
    if (!part.empty()) vectors.push_back({const_cast<char*>(part.data()), part.size()});
  }
  const msghdr message{.msg_iov = vectors.data(), .msg_iovlen = vectors.size()};
  return transfer(
      [&] { return ::sendmsg(state_->descriptor, &message, MSG_NOSIGNAL | (more_follows ? MSG_MORE : 0)); });
}

std::optional<std::size_t> Socket::try_send_file(int file, std::uint64_t offset, std::uint64_t length) {
  auto position = static_cast<off_t>(offset);
  if (state_->tls) {
    std::array<char, TlsStream::record_size> record;
    const ssize_t size = ::pread(file, record.data(), std::min(length, record.size()), position);
    if (size <= 0) return 0;
    return state_->tls->try_send(std::array{std::string_view(record.data(), size)});
  }
  return transfer([&] { return ::sendfile(state_->descriptor, file, &position, length); });
}

bool Socket::wait(Direction direction, Deadline deadline) {
  const std::optional<Direction> awaited = state_->underlying(direction);
  if (!awaited) return true;
  pollfd watched{.fd = state_->descriptor, .events = awaited == Direction::read ? short{POLLIN} : short{POLLOUT}};
  for (;;) {
    const auto left = std::chrono::ceil<Duration>(deadline - std::chrono::steady_clock::now());
    if (left <= Duration::zero()) return false;
    if (::poll(&watched, 1, std::min<Duration>(left, std::chrono::hours{1}).count()) > 0) return true;
  }
}

void Socket::when_ready(Direction direction, Deadline deadline, EventLoop::Callback callback) {
  const std::optional<Direction> awaited = state_->underlying(direction);
  if (!awaited) return asio::post(state_->loop.context, std::move(callback));
  const std::lock_guard lock{state_->mutex};
  state_->deadlines[static_cast<std::size_t>(direction)] = deadline;
  state_->socket.async_wait(awaited == Direction::read ? LoopSocket::wait_read : LoopSocket::wait_write,
                            [callback = std::move(callback)](error_code) { callback(); });
}

void Socket::end_output() {
  if (state_->tls) state_->tls->say_goodbye();
  ::shutdown(state_->descriptor, SHUT_WR);
}

void Socket::sever() {
  const std::lock_guard lock{state_->mutex};
  if (state_->socket.is_open()) ::shutdown(state_->descriptor, SHUT_RDWR);
}

void Socket::close() {
  const std::lock_guard lock{state_->mutex};
  error_code ignored;
  ignored = state_->socket.close(ignored);
}

const SocketAddress& Socket::remote() const { return state_->remote; }
const SocketAddress& Socket::local() const { return state_->local; }

// --- Listener --------------------------------------------------------------------------------------------------------

struct Listener::State {
  explicit State(EventLoop& loop) : loop{loop}, acceptor{loop.state_->context.get_executor()} {}

  void accept_next() {
    const std::lock_guard lock{mutex};
    if (!acceptor.is_open()) return;
    acceptor.async_accept([this](error_code error, LoopSocket socket) {
      if (error) return back_off(error);
      accept_next();
      on_connection(std::make_unique<Socket>(std::make_unique<Socket::State>(*loop.state_, std::move(socket))));
    });
  }

  // Out of descriptors, most likely: accepting again at once would spin.
  void back_off(error_code error) {
    if (error == asio::error::operation_aborted) return;
    spdlog::warn("cannot accept a connection on {}: {}", to_string(address), error.message());
    const std::lock_guard lock{mutex};
    pause = loop.after(sweep_interval, [this] { accept_next(); });
  }

  EventLoop& loop;
  std::mutex mutex;  // guards the next two
  LoopAcceptor acceptor;
  EventLoop::Timer pause;
  ListenAddress address;
  std::function<void(std::unique_ptr<Socket>)> on_connection;
};

Listener::Listener(EventLoop& loop, const ListenAddress& address) : state_{std::make_unique<State>(loop)} {
  try {
    tcp::resolver resolver{loop.state_->context};
    const tcp::endpoint endpoint =
        *resolver.resolve(address.host, std::to_string(address.port), tcp::resolver::numeric_service).begin();
    LoopAcceptor& acceptor = state_->acceptor;
    acceptor.open(endpoint.protocol());
    ::fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
    acceptor.set_option(LoopAcceptor::reuse_address{true});
    acceptor.bind(endpoint);
    acceptor.listen();
    state_->address = {address.host, acceptor.local_endpoint().port()};
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error{fmt::format("cannot listen on {}: {}", to_string(address), error.code().message())};
  }
}

Listener::~Listener() = default;

void Listener::start(std::function<void(std::unique_ptr<Socket>)> on_connection) {
  state_->on_connection = std::move(on_connection);
  state_->accept_next();
}

void Listener::close() {
  const std::lock_guard lock{state_->mutex};
  state_->acceptor.close();
}

const ListenAddress& Listener::address() const { return state_->address; }

// --- Signals ---------------------------------------------------------------------------------------------------------

struct Signals::State {
  asio::io_context context;
  asio::signal_set signals{context, SIGTERM, SIGINT, SIGHUP};
};

Signals::Signals() : state_{std::make_unique<State>()} {}
Signals::~Signals() = default;

void Signals::wait_for_stop(const std::function<void()>& on_hangup) {
  for (int caught = 0;; on_hangup()) {
    state_->signals.async_wait([&](error_code, int signal) { caught = signal; });
    state_->context.restart();
    state_->context.run();
    if (caught != SIGHUP) break;
  }
  state_->signals.remove(SIGTERM);
  state_->signals.remove(SIGINT);
}

}  // namespace insula
