// Sockets, timers and signals: all that the server needs of Asio, behind a header that is cheap to include.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "config/settings.h"
#include "server/exchange.h"

namespace insula {

class TlsIdentity;

using Deadline = std::chrono::steady_clock::time_point;

inline Deadline deadline_in(Duration time) { return std::chrono::steady_clock::now() + time; }
inline bool has_passed(Deadline deadline) { return std::chrono::steady_clock::now() >= deadline; }

// Owns the I/O threads. Callbacks run on them and must not block. Every method may be called from any thread.
class EventLoop {
  struct State;

 public:
  using Callback = std::function<void()>;
  // Dropping it cancels the call, unless that is already due.
  using Timer = std::shared_ptr<void>;

  explicit EventLoop(unsigned threads);
  ~EventLoop();

  void post(Callback callback);
  [[nodiscard]] Timer after(Duration delay, Callback callback);
  // Runs the callback of every socket that is waiting.
  void wake_sockets();
  // Returns once no callback is running; none runs after that.
  void stop();

  // A thread that runs callbacks in the place of the I/O threads, which then stand by. It may do other work in between:
  // they step in when a callback has waited for a millisecond or two.
  class Helper {
   public:
    // Null if every core has one.
    static std::unique_ptr<Helper> join(EventLoop& loop);
    ~Helper();
    Helper(const Helper&) = delete;
    Helper& operator=(const Helper&) = delete;

    // False if no callback became due within a millisecond.
    bool run_one();

   private:
    explicit Helper(State& loop) : loop_{loop} {}
    State& loop_;
  };

 private:
  friend class Listener;
  friend class Socket;
  std::unique_ptr<State> state_;
};

// A TCP connection that never blocks unless asked to. Whichever thread holds it reads and writes it directly.
class Socket {
 public:
  enum class Direction { read, write };
  struct State;

  explicit Socket(std::unique_ptr<State> state);
  ~Socket();

  // Before any I/O: all of it then goes through TLS.
  void secure(const TlsIdentity& identity);
  bool is_secure() const;
  std::optional<TlsFacts> tls_facts() const;

  // These return the bytes moved: empty if the call would block, 0 if the peer has gone.
  std::optional<std::size_t> try_receive(std::span<char> into);
  std::optional<std::size_t> try_send(std::span<const std::string_view> parts, bool more_follows);
  std::optional<std::size_t> try_send_file(int file, std::uint64_t offset, std::uint64_t length);

  // Blocks; returns false at the deadline.
  bool wait(Direction direction, Deadline deadline);
  // Calls back once: when the socket is ready, soon after the deadline, or for no reason. The callback looks for
  // itself.
  void when_ready(Direction direction, Deadline deadline, EventLoop::Callback callback);

  void end_output();
  // Makes all I/O fail, including that which other threads are blocked in.
  void sever();
  // No other thread may be in a try_ call or in wait().
  void close();

  const SocketAddress& remote() const;
  const SocketAddress& local() const;

 private:
  std::unique_ptr<State> state_;
};

// Must not be destroyed while its loop runs.
class Listener {
 public:
  // Throws std::runtime_error, with one line for the operator.
  Listener(EventLoop& loop, const ListenAddress& address);
  ~Listener();

  void start(std::function<void(std::unique_ptr<Socket>)> on_connection);
  void close();
  // With the port that was chosen, if any would do.
  const ListenAddress& address() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Catches SIGTERM, SIGINT and SIGHUP from its construction on. A handler, unlike a blocked signal, is not passed on to
// the processes that apps start.
class Signals {
 public:
  Signals();
  ~Signals();
  // Calls `on_hangup` for each SIGHUP, until one of the others comes. A second of those ends the process at once.
  void wait_for_stop(const std::function<void()>& on_hangup);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace insula
