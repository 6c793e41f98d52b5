// A Java thread is a native thread in one of two states:
//
//   running  it may touch the heap, and stops for a pause at its next safepoint
//   safe     in native code or blocked; a pause goes ahead without it, and it waits for the end before it runs again
//
// SafeRegion and RunningRegion are the only ways between them. No mutex is held across either, nor across a safepoint.
#pragma once

#include <jni.h>
#include <pthread.h>
#include <sys/types.h>

#include <atomic>
#include <cstdint>

#include "heap/heap.h"
#include "runtime/frame.h"
#include "runtime/handle.h"
#include "runtime/wait_statistics.h"
#include "support/futex.h"

namespace insula::vm {

struct Vm;
struct ClassBeingDefined;
struct Supervision;

// The values that java.lang.Thread decodes: JVMTI's thread state bits.
enum class ThreadStatus : std::uint16_t {
  terminated = 0x002,
  runnable = 0x005,
  sleeping = 0x0e1,
  waiting = 0x191,
  timed_waiting = 0x1a1,
  parked = 0x291,
  timed_parked = 0x2a1,
  blocked = 0x401,
};

// Threads are reused and never freed, so it is harmless to wake one that has just ended.
class Thread : public HandleStack {
 public:
  // Left below the deepest Java frame for the VM and for native code; libnet alone puts 64 KiB buffers there.
  static constexpr std::size_t stack_reserve = 128 * KiB;

  // An interpreted frame takes about twice the stack of HotSpot's, which is what programs size their stacks for.
  static constexpr std::size_t native_stack_size(std::size_t requested) {
    return align_up(2 * requested + stack_reserve, page_size);
  }

  Thread(Vm& vm, std::uint32_t lock_id) : vm(vm), lock_id(lock_id), thin_mark(Mark::thin(lock_id)) {}

  // The calling thread; null unless it is attached.
  static Thread* current();
  static Thread& of(JNIEnv* env) {
    return *reinterpret_cast<Thread*>(reinterpret_cast<std::byte*>(env) - offsetof(Thread, jni_env));
  }

  // --- Safepoints ---

  // One comparison finds both a full stack and a request to stop, which raises the limit to the top of memory.
  bool should_poll(const void* stack_pointer) const {
    return reinterpret_cast<std::uintptr_t>(stack_pointer) < stack_limit.load(std::memory_order_relaxed);
  }
  // Waits out a pause, and throws StackOverflowError, what another thread has sent, or the error that stops a tenant.
  void poll(const void* stack_pointer);
  // For recursion in the VM's own code.
  void check_stack() {
    if (should_poll(__builtin_frame_address(0))) poll(__builtin_frame_address(0));
  }
  void request_poll() { stack_limit = UINTPTR_MAX; }
  // Only waits out a pause.
  void yield_to_pause();

  bool is_running() const { return (state_ & running) != 0; }
  void enter_safe_region() {
    if ((state_.fetch_and(~running) & stop_requested) != 0) futex_wake_all(state_);
  }
  void leave_safe_region() {
    std::uint32_t seen = 0;
    if (!state_.compare_exchange_strong(seen, running)) await_end_of_pause();
  }

  // --- Exceptions ---

  bool has_exception() const { return exception != Ref::null; }
  Handle take_exception() { return handle(std::exchange(exception, Ref::null)); }

  // --- Waiting ---

  // Sleeps in a safe region until `done`, which runs outside it, holds. False if the deadline passed first.
  // Whoever makes `done` true calls wake().
  bool wait_until(Deadline deadline, FunctionRef<bool()> done);
  void wake();

  void set_status(ThreadStatus status);
  bool is_interrupted() const;
  // Clears the flag and throws InterruptedException if it was set.
  void check_interrupt(std::string_view message = {});

  // For the calling thread, or in a stopped world.
  void change_tenant(Tenant& to);

  // --- Compiled code reads these ---

  Vm& vm;
  std::atomic<std::uintptr_t> stack_limit{};
  AllocationBuffer buffer;
  Frame* top_frame = nullptr;
  Ref exception = Ref::null;  // pending: thrown, and not yet caught
  Ref object = Ref::null;     // the java.lang.Thread
  const std::uint32_t lock_id;
  const Mark thin_mark;

  // --- The rest ---

  JNIEnv jni_env{};
  Tenant* tenant = nullptr;            // pays for what the thread does
  Supervision* supervision = nullptr;  // the tenancy layer's
  pthread_t native_thread{};
  pid_t native_id = 0;
  bool is_daemon = false;
  bool is_internal = false;  // runs no Java
  std::atomic<ThreadStatus> status{};
  std::uintptr_t overflow_limit = 0;    // what stack_limit holds while nothing is requested
  std::size_t initializer_reserve = 0;  // how far below that limit the initializers of shared classes may go
  Ref sent_exception = Ref::null;       // by Thread.stop
  Ref awaited = Ref::null;              // the monitor that the thread is blocked on or waiting in
  std::atomic<bool> has_permit{};       // of LockSupport
  bool is_reporting_exhaustion = false;
  std::uint32_t hash_state = 0;
  const ClassBeingDefined* defining = nullptr;
  std::atomic<bool> has_memory_fault{};  // it has touched a mapped file past its end
  WaitStatistics waits;

 private:
  friend class Threads;

  static constexpr std::uint32_t running = 1;
  static constexpr std::uint32_t stop_requested = 2;
  static constexpr std::uint32_t held_up = 4;  // wants to run, so the end of the pause must wake it

  static void set_current(Thread* thread);
  void await_end_of_pause();

  std::atomic<std::uint32_t> state_{};
  std::atomic<std::uint32_t> wakeups_{};  // counts in twos; the low bit says that the thread is asleep
};

class SafeRegion : Immovable {
 public:
  explicit SafeRegion(Thread& self) : self_(self) {
    INSULA_ASSERT(self.is_running());
    self.enter_safe_region();
  }
  ~SafeRegion() { self_.leave_safe_region(); }

 private:
  Thread& self_;
};

// Native code's way into the VM.
class RunningRegion : Immovable {
 public:
  explicit RunningRegion(Thread& self) : self_(self) {
    INSULA_ASSERT(!self.is_running());
    self.leave_safe_region();
  }
  ~RunningRegion() { self_.enter_safe_region(); }

 private:
  Thread& self_;
};

// What Thread.getState says until the scope ends.
class StatusScope : Immovable {
 public:
  StatusScope(Thread& self, ThreadStatus status) : self_(self) { self.set_status(status); }
  ~StatusScope() { self_.set_status(ThreadStatus::runnable); }

 private:
  Thread& self_;
};

// Shows a native method on the stack, and releases the handles that it makes.
class NativeFrame : Frame, Immovable {
 public:
  NativeFrame(Thread& self, Method& method) : Frame{self.top_frame, &method, Type::native}, self_(self), scope_(self) {
    self.top_frame = this;
  }
  ~NativeFrame() { self_.top_frame = caller; }

 private:
  Thread& self_;
  HandleScope scope_;
};

}  // namespace insula::vm
