#include "runtime/monitors.h"

#include "runtime/exceptions.h"
#include "runtime/vm.h"

namespace insula::vm {

// A thread in Object.wait. It cannot return, and free this, before its notifier has unlocked.
struct Waiter {
  Thread& thread;
  Waiter* next = nullptr;
  std::atomic<bool> is_notified{};
};

namespace {

using LockState = Mark::State;

// About the cost of going to sleep and being woken: most critical sections end sooner.
constexpr unsigned spins_before_blocking = 64;

Monitor& monitor_of(Thread& self, Mark mark) { return self.vm.monitors.table()[mark.payload()]; }

bool try_enter(Thread& self, Monitor& monitor) {
  if (monitor.owner.load(std::memory_order_relaxed) == self.lock_id) {
    ++monitor.reentries;
    return true;
  }
  std::uint32_t expected = Monitor::free;
  if (!monitor.state.compare_exchange_strong(expected, Monitor::held)) return false;
  monitor.owner.store(self.lock_id, std::memory_order_relaxed);
  return true;
}

void release(Monitor& monitor) {
  monitor.owner.store(0, std::memory_order_relaxed);
  if (monitor.state.exchange(Monitor::free) == Monitor::contended) futex_wake_one(monitor.state);
}

// Keeps the monitor from being deflated, and its object alive, while the thread sleeps.
class UsingMonitor : Immovable {
 public:
  UsingMonitor(Thread& self, Monitor& monitor) : self_(self), monitor_(monitor) {
    ++monitor.users;
    self.awaited = monitor.object;
  }
  ~UsingMonitor() {
    self_.awaited = Ref::null;
    --monitor_.users;
  }

  void enter() {
    if (try_enter(self_, monitor_)) return;
    const StatusScope status{self_, ThreadStatus::blocked};
    const SafeRegion blocked{self_};
    while (monitor_.state.exchange(Monitor::contended) != Monitor::free) futex_wait(monitor_.state, Monitor::contended);
    monitor_.owner.store(self_.lock_id, std::memory_order_relaxed);
  }

 private:
  Thread& self_;
  Monitor& monitor_;
};

void require_owner(Thread& self, Object* object) {
  if (lock_owner(self, object) != self.lock_id)
    raise(self, error::illegal_monitor_state, "current thread is not owner");
}

// The link that points at `waiter`; with null, the end of the list.
Waiter*& link_to(Monitor& monitor, const Waiter* waiter) {
  Waiter** link = &monitor.waiters;
  while (*link != waiter) link = &(*link)->next;
  return *link;
}

// Marsaglia's xorshift.
std::uint32_t next_hash(Thread& self) {
  std::uint32_t& state = self.hash_state;
  do {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
  } while ((state & Mark::max_payload) == 0);
  return state & Mark::max_payload;
}

}  // namespace

bool try_lock(Thread& self, Object* object) noexcept {
  Mark mark = object->mark().load(std::memory_order_acquire);
  switch (mark.state()) {
    case LockState::unlocked:
      return mark.payload() == 0 && object->mark().compare_exchange_strong(mark, {mark.bits | self.thin_mark.bits});
    case LockState::thin:
      return mark.owner() == self.lock_id && mark.reentries() < Mark::max_reentries &&
             object->mark().compare_exchange_strong(mark, {mark.bits + Mark::one_reentry});
    default:
      return try_enter(self, monitor_of(self, mark));
  }
}

bool try_unlock(Thread& self, Object* object) noexcept {
  Mark mark = object->mark().load(std::memory_order_acquire);
  if (mark.state() == LockState::thin && mark.owner() == self.lock_id) {
    const Mark after = mark.reentries() > 0 ? Mark{mark.bits - Mark::one_reentry} : mark.with(LockState::unlocked, 0);
    if (object->mark().compare_exchange_strong(mark, after)) return true;  // else another thread has just inflated it
  }
  if (mark.state() != LockState::inflated) return false;
  Monitor& monitor = monitor_of(self, mark);
  if (monitor.owner.load(std::memory_order_relaxed) != self.lock_id) return false;
  if (monitor.reentries > 0) {
    --monitor.reentries;
  } else {
    release(monitor);
  }
  return true;
}

void lock(Thread& self, Object* object) noexcept {
  if (try_lock(self, object)) return;
  const auto is_held_by_another = [&] {
    const std::uint32_t owner = lock_owner(self, object);
    return owner != 0 && owner != self.lock_id;
  };
  for (unsigned spin = 0; spin < spins_before_blocking && is_held_by_another(); ++spin) __builtin_ia32_pause();
  if (!try_lock(self, object)) UsingMonitor{self, self.vm.monitors.inflate(object)}.enter();
}

void unlock(Thread& self, Object* object) {
  if (!try_unlock(self, object)) require_owner(self, object);
}

void wait(Thread& self, Handle object, Deadline deadline) {
  require_owner(self, object.raw());
  self.check_interrupt();
  Monitor& monitor = self.vm.monitors.inflate(object.raw());
  Waiter waiter{self};
  {
    UsingMonitor use{self, monitor};
    const StatusScope status{self, deadline == never ? ThreadStatus::waiting : ThreadStatus::timed_waiting};
    link_to(monitor, nullptr) = &waiter;
    const std::uint32_t reentries = std::exchange(monitor.reentries, 0);
    release(monitor);
    self.wait_until(deadline, [&] { return waiter.is_notified || self.is_interrupted(); });
    use.enter();
    monitor.reentries = reentries;
  }
  if (waiter.is_notified) return;  // even if interrupted too, or the notification would be lost (JLS 17.2.4)
  link_to(monitor, &waiter) = waiter.next;
  self.check_interrupt();
}

void notify(Thread& self, Handle object, Notify whom) {
  require_owner(self, object.raw());
  const Mark mark = object.raw()->mark();
  if (mark.state() != LockState::inflated) return;
  Monitor& monitor = monitor_of(self, mark);
  while (Waiter* waiter = monitor.waiters) {
    monitor.waiters = waiter->next;
    waiter->is_notified = true;
    waiter->thread.wake();
    if (whom == Notify::one) break;
  }
}

std::uint32_t lock_owner(Thread& self, Object* object) {
  const Mark mark = object->mark();
  if (mark.state() == LockState::inflated) return monitor_of(self, mark).owner;
  return mark.state() == LockState::thin ? mark.owner() : 0;
}

std::int32_t identity_hash(Thread& self, Object* object) noexcept {
  Mark mark = object->mark().load(std::memory_order_acquire);
  while (mark.state() == LockState::unlocked) {
    if (mark.payload() != 0) return static_cast<std::int32_t>(mark.payload());
    const Mark hashed = mark.with(LockState::unlocked, next_hash(self));
    if (object->mark().compare_exchange_strong(mark, hashed)) mark = hashed;
  }
  Monitor& monitor = self.vm.monitors.inflate(object);
  std::uint32_t none = 0;
  if (monitor.hash == none) monitor.hash.compare_exchange_strong(none, next_hash(self));
  return static_cast<std::int32_t>(monitor.hash.load());
}

Monitor& Monitors::inflate(Object* object) {
  Mark mark = object->mark();
  if (mark.state() == LockState::inflated) return table()[mark.payload()];

  const std::lock_guard lock{mutex_};
  if (free_.empty()) {
    INSULA_CHECK(in_use_.size() <= Mark::max_payload);
    free_.push_back(in_use_.size());
  }
  const std::uint32_t index = free_.back();
  Monitor& monitor = table()[index];
  do {
    if (mark.state() == LockState::inflated) return table()[mark.payload()];
    const bool is_held = mark.state() == LockState::thin;
    monitor.state = is_held ? Monitor::held : Monitor::free;
    monitor.owner = is_held ? mark.owner() : 0;
    monitor.reentries = is_held ? mark.reentries() : 0;
    monitor.hash = is_held ? 0 : mark.payload();
    monitor.object = encode(object);
  } while (!object->mark().compare_exchange_strong(mark, mark.with(LockState::inflated, index)));
  free_.pop_back();
  in_use_.push_back(index);
  return monitor;
}

void Monitors::deflate_idle() {
  std::erase_if(in_use_, [&](std::uint32_t index) {
    const Monitor& monitor = table()[index];
    if (monitor.users != 0 || monitor.state != Monitor::free) return false;
    std::atomic<Mark>& mark = decode(monitor.object)->mark();
    mark = mark.load().with(LockState::unlocked, monitor.hash);
    free_.push_back(index);
    return true;
  });
}

void Monitors::visit_weak(WeakVisitor visitor) {
  std::erase_if(in_use_, [&](std::uint32_t index) {
    if (visitor(table()[index].object) != Fate::dead) return false;
    free_.push_back(index);
    return true;
  });
}

}  // namespace insula::vm
