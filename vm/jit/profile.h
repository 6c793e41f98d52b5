// What baseline code has seen of a method, and where optimized code has guessed wrong. Threads count without locks, so
// the figures are close, not exact.
#pragma once

#include <array>
#include <cstdint>

#include "model/class.h"

namespace insula::vm::jit {

// Why optimized code gave up.
enum class Trap : std::uint8_t {
  none,
  unreached,   // a branch, case or call that had never run
  unresolved,  // a constant that was not resolved, or a class that was not initialized
  null_check,
  range_check,  // also a negative array size
  division_by_zero,
  cast_check,   // a checkcast or an aastore that fails
  type_guess,   // a receiver or operand other than the profile's
  null_guess,   // a null where the profile had none
  exception,    // an exception arrived where none had
  loop_guess,   // a check hoisted out of the loop whose header this is
  range_guess,  // the extremes of a value, checked before the loop whose header this is
  intrinsic,    // arguments that an intrinsic does not handle
  vm_error,     // no guess: an allocation, a lock or a poll has thrown, which is always left to the interpreter
  other,
};

constexpr std::string_view name_of(Trap trap) {
  constexpr std::string_view names[] = {"none",        "unreached",        "unresolved", "null_check",
                                        "range_check", "division_by_zero", "cast_check", "type_guess",
                                        "null_guess",  "exception",        "loop_guess", "range_guess",
                                        "intrinsic",   "vm_error",         "other"};
  static_assert(std::size(names) == static_cast<std::size_t>(Trap::other) + 1);
  return names[static_cast<std::size_t>(trap)];
}

struct BranchProfile {
  std::uint32_t taken = 0;
  std::uint32_t not_taken = 0;
};

// The classes of a call's receiver, or of the operand of a checkcast, an instanceof or an aastore.
struct TypeProfile {
  struct Row {
    Class* klass = nullptr;  // valid until the next safepoint, unless its mirror is put in a handle
    std::uint32_t count = 0;
  };

  std::array<Row, 2> rows{};  // the more frequent first
  std::uint32_t others = 0;
  bool null_seen = false;

  std::uint64_t total() const { return std::uint64_t{rows[0].count} + rows[1].count + others; }
};

// Reads a method's profile, in the running state. Without one, every count is zero.
class Profile {
 public:
  explicit Profile(const Method& method) : profile_(method.profile.load(std::memory_order_acquire)) {}

  // Whether baseline code has run the method. If not, a count of zero says nothing.
  bool has_counts() const;
  std::uint32_t invocations() const;
  std::uint32_t loop_iterations() const;

  // Of an if.
  BranchProfile branch(Bci bci) const;
  // Of a switch; the index after the last case stands for the default.
  std::uint32_t case_count(Bci bci, unsigned index) const;
  // Of any invoke instruction.
  std::uint32_t call_count(Bci bci) const;
  // Of an invokevirtual, invokeinterface, checkcast, instanceof or aastore.
  TypeProfile types(Bci bci) const;

  // Whether the instruction has thrown, or a call there has ended in an exception.
  bool has_thrown(Bci bci) const;
  // A guess that has failed is not to be made again. A trap counts against the innermost scope of its safepoint.
  bool has_trapped(Bci bci, Trap trap) const;

  // The size of the method's current optimized code, or 0.
  std::uint32_t optimized_size() const;

 private:
  const MethodProfile* profile_;
};

}  // namespace insula::vm::jit
