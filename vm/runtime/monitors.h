// Locks, wait sets and identity hashes, which share an object's mark word (model/object.h).
//
// A lock starts thin: one compare-and-swap takes it and one frees it. Any thread may inflate it into a Monitor, when it
// has to wait, to hash a locked object or to lock a hashed one. Collections deflate idle monitors.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "runtime/thread.h"

namespace insula::vm {

struct Monitor {
  enum : std::uint32_t { free, held, contended };
  // The owner of a monitor that is split. It stays held, so every fast path fails, and its parts do its work.
  static constexpr std::uint32_t split = UINT32_MAX;

  std::atomic<std::uint32_t> state;
  std::atomic<std::uint32_t> owner;  // a lock id, or 0
  std::uint32_t reentries;
  std::atomic<std::uint32_t> hash;   // or 0
  std::atomic<std::uint32_t> users;  // threads that are blocked on it or waiting in it
  Ref object;                        // weak
  struct Waiter* waiters;            // oldest first; the owner's to change
};

// These never block, throw or reach a safepoint. False means that the slow path must decide.
bool try_lock(Thread& self, Object* object) noexcept;
bool try_unlock(Thread& self, Object* object) noexcept;

// A safepoint. Never throws.
void lock(Thread& self, Object* object) noexcept;
// For bytecode. May throw the error that stops a tenant, without the lock; unlock() then forgives the thread.
void lock_unless_stopped(Thread& self, Object* object);

// These throw IllegalMonitorStateException.
void unlock(Thread& self, Object* object);
void wait(Thread& self, Handle object, Deadline deadline);
enum class Notify : bool { one, all };
void notify(Thread& self, Handle object, Notify whom);

// The lock id of the thread that holds the object's lock, or 0.
std::uint32_t lock_owner(Thread& self, Object* object);

std::int32_t identity_hash(Thread& self, Object* object) noexcept;

class Locked : Immovable {
 public:
  Locked(Thread& self, Handle object) : self_(self), object_(object) { lock(self, object.raw()); }
  ~Locked() { try_unlock(self_, object_.raw()); }

 private:
  Thread& self_;
  Handle object_;
};

class Monitors : Immovable {
 public:
  // By the index in an inflated mark word.
  Monitor* table() const { return reinterpret_cast<Monitor*>(memory_.begin()); }

  Monitor& inflate(Object* object);

  // What stands for a split monitor: the part that `thread` holds, else its tenant's.
  Monitor& part_for(const Monitor& whole, const Thread& thread);

  // For a stopped world.
  // Gives each tenant a lock of its own for `object`, whose monitor is held, until all of them are idle.
  void split(Thread& self, Object* object);
  void deflate_idle();
  void visit_weak(WeakVisitor visitor);

 private:
  bool rejoin(Monitor& whole);

  std::mutex mutex_;
  std::map<const Monitor*, std::map<TenantId, Monitor>> parts_;
  Reservation memory_{(Mark::max_payload + 1UL) * sizeof(Monitor)};
  std::vector<std::uint32_t> in_use_;
  std::vector<std::uint32_t> free_;
};

}  // namespace insula::vm
