// The life cycle of an exchange: who runs it, which events wait for it, and who gives its connection back.
#include "server/http/http_exchange.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "server/http/connection.h"

namespace insula {
namespace {

constexpr unsigned closed_without_response = 499;  // as nginx logs it

}  // namespace

HttpExchange::Use::Use(HttpExchange& exchange) {
  const Lock lock{exchange.mutex_};
  if (exchange.ended_) return;
  ++exchange.users_;
  exchange_ = &exchange;
}

HttpExchange::Use::~Use() {
  if (exchange_ != nullptr) exchange_->leave(Lock{exchange_->mutex_});
}

void HttpExchange::Use::require() const {
  if (exchange_ == nullptr) throw ExchangeError{ExchangeError::Kind::closed, "the request has ended"};
}

HttpExchange::HttpExchange(std::shared_ptr<Connection> connection, RequestHead head)
    : connection_{std::move(connection)},
      head_{std::move(head)},
      body_finished_{connection_->request().is_finished()},
      owes_continue_{head_.expects_continue} {}

void HttpExchange::reply(const Reply& reply) {
  send_reply(reply);
  end(Lock{mutex_});
}

void HttpExchange::hand_to(std::shared_ptr<ExchangeHandler> handler) {
  ExchangeHandler& admitting = *handler;
  Lock lock{mutex_};
  handler_ = std::move(handler);
  on_worker_ = true;
  ++users_;
  lock.unlock();
  ExchangeHandler::Task task = [self = self()] { self->run(std::nullopt); };
  if (hold_ended_ ? admitting.readmit(std::move(task)) : admitting.admit(std::move(task))) return;

  Reply busy = connection_->server().dispatcher->error_reply(503, "too many requests are waiting");
  busy.fields += "Retry-After: 1\r\n";
  reply(busy);
  leave(Lock{mutex_});
}

// Calls the handler for `event`, or for the request itself, and then for the events that came meanwhile.
void HttpExchange::run(std::optional<ExchangeEvent> event) {
  Lock lock{mutex_};
  while (!ended_ && !completing_) {
    lock.unlock();
    call_handler(event);
    lock.lock();
    if (events_.empty() || !suspended_) break;
    event = events_.front();
    events_.erase(events_.begin());
  }
  if (completing_ || !suspended_) ended_ = true;
  on_worker_ = false;
  leave(std::move(lock));
}

void HttpExchange::call_handler(std::optional<ExchangeEvent> event) {
  try {
    event ? handler_->resume(*this, *event) : handler_->service(*this);
  } catch (const ExchangeError&) {
    complete();  // the end of the exchange answers for it, if the client can still be answered
  } catch (const std::exception& error) {
    spdlog::error("{} {:?} failed: {:?}", method(), path(), error.what());
    std::unique_lock writing{write_mutex_};
    const bool committed = response_ && response_->is_committed();
    if (!committed) response_.reset();
    writing.unlock();
    committed ? abort() : complete();
  }
  if (event != ExchangeEvent::stopping) return;
  Lock lock{mutex_};
  const bool gave_up = !completing_;
  lock.unlock();
  if (gave_up) abort();
}

void HttpExchange::raise(ExchangeEvent event) { raise(Lock{mutex_}, event); }

void HttpExchange::raise(Lock lock, ExchangeEvent event) {
  if (ended_) return;
  if (on_worker_) {
    if (std::ranges::find(events_, event) == events_.end()) events_.push_back(event);
    return;
  }
  on_worker_ = true;
  ++users_;
  const std::shared_ptr<ExchangeHandler> handler = handler_;
  lock.unlock();
  if (handler->readmit([self = self(), event] { self->run(event); })) return;
  abort();
  leave(Lock{mutex_});
}

void HttpExchange::suspend() {
  const Lock lock{mutex_};
  suspended_ = true;
}

void HttpExchange::complete() {
  Lock lock{mutex_};
  completing_ = true;
  if (!on_worker_) end(std::move(lock));
}

void HttpExchange::abort() {
  Lock lock{mutex_};
  if (ended_ && users_ == 0) return;  // the connection may be serving the next request
  aborted_ = true;
  connection_->socket().sever();
  end(std::move(lock));
}

void HttpExchange::stop() {
  Lock lock{mutex_};
  if (suspended_) return raise(std::move(lock), ExchangeEvent::stopping);
  lock.unlock();
  abort();
}

void HttpExchange::set_timeout(std::optional<Duration> from_now) {
  const Lock lock{mutex_};
  std::erase(events_, ExchangeEvent::timeout);
  timeout_.reset();
  ++timeouts_set_;
  if (ended_ || !from_now) return;
  timeout_ = connection_->loop().after(*from_now, [weak = std::weak_ptr{self()}, number = timeouts_set_] {
    const auto exchange = weak.lock();
    if (!exchange) return;
    Lock lock{exchange->mutex_};
    if (exchange->timeouts_set_ == number) exchange->raise(std::move(lock), ExchangeEvent::timeout);
  });
}

void HttpExchange::end(Lock lock) {
  if (std::exchange(ended_, true)) return;
  ++users_;
  leave(std::move(lock));
}

// No user joins after the end, so exactly one thread is the last to leave.
void HttpExchange::leave(Lock lock) {
  if (--users_ > 0 || !ended_) return;
  timeout_.reset();
  lock.unlock();
  release();
}

void HttpExchange::release() {
  const auto alive = self();
  const bool answered = !aborted_ && end_response();
  report_answer();
  if (const std::optional<AccessLog>& log = connection_->server().access_log) {
    log->record(remote().ip, head_, response_ ? response_->status() : closed_without_response,
                response_ ? response_->body_bytes() : 0, std::chrono::steady_clock::now() - arrived_);
  }
  if (answered) {
    connection_->finish_response(response_->keeps_connection() && !body_failed_);
  } else {
    connection_->close();
  }
  if (const auto handler = std::exchange(handler_, nullptr)) handler->ended(*this);
}

void HttpExchange::report_answer() {
  if (!handler_ || std::exchange(answer_reported_, true)) return;
  handler_->answered(response_ ? response_->status() : closed_without_response,
                     std::chrono::steady_clock::now() - arrived_);
}

}  // namespace insula
