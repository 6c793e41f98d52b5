#include "runtime/monitors.h"

#include "runtime/exceptions.h"
#include "runtime/tenancy.h"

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

Monitor& as_seen_by(Thread& self, Monitor& whole) {
  return whole.owner.load(std::memory_order_relaxed) == Monitor::split ? self.vm.monitors.part_for(whole, self) : whole;
}

Monitor& monitor_of(Thread& self, Mark mark) { return as_seen_by(self, self.vm.monitors.table()[mark.payload()]); }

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

  // Returns the monitor, or its part if it is split meanwhile.
  Monitor& enter(bool is_stoppable) {
    if (Monitor& monitor = as_seen_by(self_, monitor_); try_enter(self_, monitor)) return monitor;
    const StatusScope status{self_, ThreadStatus::blocked};
    Tenancy* tenancy = self_.vm.tenancy;
    while (true) {
      Monitor& monitor = as_seen_by(self_, monitor_);
      if (monitor.state.exchange(Monitor::contended) == Monitor::free) {
        monitor.owner.store(self_.lock_id, std::memory_order_relaxed);
        return monitor;
      }
      const Deadline review = tenancy != nullptr ? deadline_after(Tenancy::patience) : never;
      {
        const SafeRegion blocked{self_};
        futex_wait(monitor.state, Monitor::contended, review);
      }
      // Not after a wake-up, which the next thread in line would miss.
      if (is_stoppable && Clock::now() >= review && monitor.state == Monitor::contended)
        tenancy->while_blocked(self_, Handle{&self_.awaited});
    }
  }

 private:
  Thread& self_;
  Monitor& monitor_;
};

void lock_slowly(Thread& self, Object* object, bool is_stoppable) {
  const auto is_held_by_another = [&] {
    const std::uint32_t owner = lock_owner(self, object);
    return owner != 0 && owner != self.lock_id;
  };
  for (unsigned spin = 0; spin < spins_before_blocking && is_held_by_another(); ++spin) __builtin_ia32_pause();
  if (!try_lock(self, object)) UsingMonitor{self, self.vm.monitors.inflate(object)}.enter(is_stoppable);
}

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
  if (!try_lock(self, object)) lock_slowly(self, object, false);
}

void lock_unless_stopped(Thread& self, Object* object) {
  if (!try_lock(self, object)) lock_slowly(self, object, true);
}

void unlock(Thread& self, Object* object) {
  if (try_unlock(self, object)) return;
  if (self.vm.tenancy == nullptr || !self.vm.tenancy->is_unwinding(self)) require_owner(self, object);
}

void wait(Thread& self, Handle object, Deadline deadline) {
  require_owner(self, object.raw());
  self.check_interrupt();
  Monitor& whole = self.vm.monitors.inflate(object.raw());
  Monitor* monitor = &as_seen_by(self, whole);
  Waiter waiter{self};
  {
    UsingMonitor use{self, whole};
    const StatusScope status{self, deadline == never ? ThreadStatus::waiting : ThreadStatus::timed_waiting};
    link_to(*monitor, nullptr) = &waiter;
    const std::uint32_t reentries = std::exchange(monitor->reentries, 0);
    release(*monitor);
    self.wait_until(deadline, [&] { return waiter.is_notified || self.is_interrupted(); });
    monitor = &use.enter(false);
    monitor->reentries = reentries;
  }
  if (waiter.is_notified) return;  // even if interrupted too, or the notification would be lost (JLS 17.2.4)
  link_to(*monitor, &waiter) = waiter.next;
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

Monitor& Monitors::part_for(const Monitor& whole, const Thread& thread) {
  const std::lock_guard lock{mutex_};
  std::map<TenantId, Monitor>& parts = parts_[&whole];
  for (auto& [tenant, part] : parts) {
    if (part.owner == thread.lock_id) return part;
  }
  return parts[thread.tenant->id];
}

void Monitors::split(Thread& self, Object* object) {
  Monitor& whole = inflate(object);
  const std::uint32_t holder = whole.owner.exchange(Monitor::split);
  Monitor& held = part_for(whole, self.vm.threads.with_lock_id(holder));
  held.state = Monitor::held;
  held.owner = holder;
  held.reentries = std::exchange(whole.reentries, 0);
  while (Waiter* waiter = whole.waiters) {
    whole.waiters = std::exchange(waiter->next, nullptr);
    link_to(part_for(whole, waiter->thread), nullptr) = waiter;
  }
  futex_wake_all(whole.state);
}

bool Monitors::rejoin(Monitor& whole) {
  const auto is_free = [](const auto& entry) { return entry.second.state == Monitor::free; };
  if (whole.owner != Monitor::split || !std::ranges::all_of(parts_[&whole], is_free)) return false;
  parts_.erase(&whole);
  return true;
}

void Monitors::deflate_idle() {
  std::erase_if(in_use_, [&](std::uint32_t index) {
    Monitor& monitor = table()[index];
    if (monitor.users != 0 || (monitor.state != Monitor::free && !rejoin(monitor))) return false;
    std::atomic<Mark>& mark = decode(monitor.object)->mark();
    mark = mark.load().with(LockState::unlocked, monitor.hash);
    free_.push_back(index);
    return true;
  });
}

void Monitors::visit_weak(WeakVisitor visitor) {
  std::erase_if(in_use_, [&](std::uint32_t index) {
    if (visitor(table()[index].object) != Fate::dead) return false;
    parts_.erase(&table()[index]);
    free_.push_back(index);
    return true;
  });
}

}  // namespace insula::vm
