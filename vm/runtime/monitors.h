// Locks, wait sets and identity hashes, which share an object's mark word (model/object.h).
//
// A lock starts thin: one compare-and-swap takes it and one frees it. Any thread may inflate it into a Monitor, when it
// has to wait, to hash a locked object or to lock a hashed one. Collections deflate idle monitors.
#pragma once

#include <mutex>
#include <vector>

#include "runtime/thread.h"

namespace insula::vm {

struct Monitor {
  enum : std::uint32_t { free, held, contended };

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

  // For a stopped world.
  void deflate_idle();
  void visit_weak(WeakVisitor visitor);

 private:
  std::mutex mutex_;
  Reservation memory_{(Mark::max_payload + 1UL) * sizeof(Monitor)};
  std::vector<std::uint32_t> in_use_;
  std::vector<std::uint32_t> free_;
};

}  // namespace insula::vm
