// The methods that wait for the optimizer, and the thread that serves them and keeps the code cache tidy.
#pragma once

#include <mutex>
#include <vector>

#include "jit/code/code_store.h"

namespace insula::vm::jit {

class CompileQueue : Immovable {
 public:
  CompileQueue(Vm& vm, CodeStore& store, const Stubs& stubs, CompileLog& log)
      : vm_(vm), store_(store), stubs_(stubs), log_(log) {}

  std::size_t length() const { return length_; }

  // Under -Xbatch it compiles at once, and is a safepoint.
  void add(Thread& self, MethodProfile& profile, std::optional<Bci> loop);
  void wake_if_untidy();

  // The queue keeps no class alive.
  void forget_dead_arenas();

 private:
  struct Request {
    MethodProfile* profile;
    std::optional<Bci> loop;
    Clock::time_point since;
    std::uint64_t count_then;
  };

  void wake();
  [[noreturn]] void serve();
  std::optional<Request> take_hottest();
  void compile(Thread& self, MethodProfile& profile, std::optional<Bci> loop);

  Vm& vm_;
  CodeStore& store_;
  const Stubs& stubs_;
  CompileLog& log_;

  std::mutex mutex_;
  Thread* thread_ = nullptr;  // started by the first work
  std::vector<Request> requests_;
  std::atomic<std::size_t> length_{};
};

}  // namespace insula::vm::jit
