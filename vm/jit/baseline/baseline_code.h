// The baseline tier: one quick pass over the bytecode, to code that is never patched and is shared by every class that
// has the same image.
//
// The code has only the instructions' fast paths. For all else (resolving, throwing, a full allocation buffer, a
// contended lock) it stores its operands in the frame and calls Stubs::slow_path, which runs the whole instruction.
//
//   rbp-8    MethodProfile*
//   rbp-16   the Ref that a synchronized method has locked
//            a spare slot
//            operands           as in the interpreter, so the same reference maps serve
//            locals
//   rsp      outgoing arguments
#pragma once

#include <optional>
#include <vector>

#include "jit/baseline/sites.h"
#include "jit/code/code_cache.h"
#include "jit/incidents.h"
#include "jit/stubs.h"

namespace insula::vm::jit {

inline constexpr int profile_offset = -8;
inline constexpr int locked_offset = -16;

// From rbp. The spare slot takes a call's appendix.
constexpr int locals_offset(const Code& code) { return locked_offset - 8 * (code.max_locals + code.max_stack + 1); }

// A place where baseline code may leave for the VM or for another method.
struct Stop {
  enum class Reason : std::uint8_t {
    instruction,
    failed_check,  // the instruction is sure to throw, and the operands below its own are not stored
    method_lock,
    method_is_hot,
    loop_header,
  };

  CodeOffset resume;       // where it goes on, with any result in rax; the return address of a Java call
  CodeOffset slow_return;  // the return address of the call to the slow path
  Bci bci;
  std::uint16_t first_operand;  // the slot of the instruction's first operand, counting the locals
  std::uint8_t operands;
  Reason reason;
};

struct BaselineLayout {
  struct Site {
    Bci bci;
    SiteType type;
    std::uint32_t offset;  // from the MethodProfile
  };
  // A handler or a loop header.
  struct Entry {
    Bci bci;
    CodeOffset offset;
  };

  const Stop& stop_at(CodeOffset return_address) const;
  // Null if the instruction has none.
  const Site* site_at(Bci bci) const;
  CodeOffset entry_at(Bci bci) const;

  std::vector<Stop> stops;  // in the order of the code
  std::vector<Site> sites;  // by bci, like the next
  std::vector<Entry> entries;
  std::uint32_t profile_size = 0;  // with its sites
  std::uint32_t frame_size = 0;
};

struct BaselineCompilation {
  std::vector<std::uint8_t> code;
  std::vector<Relocation> relocations;
  BaselineLayout layout;
};

// The same input always gives the same layout. Nothing for a method with subroutines or a huge frame.
std::optional<BaselineCompilation> compile_baseline(const ClassImage& image, const MethodInfo& method,
                                                    const Stubs& stubs);

}  // namespace insula::vm::jit

namespace insula::vm {

// The layout stays for as long as the image does; the machine code may be evicted and made again.
class BaselineCode : public Derived, public jit::MachineCode {
 public:
  BaselineCode(jit::CodeCache& cache, std::optional<jit::BaselineLayout> layout)
      : MachineCode(jit::Tier::baseline), layout(std::move(layout)), cache_(cache) {}
  ~BaselineCode() override { cache_.remove(*this); }

  const std::optional<jit::BaselineLayout> layout;  // none if the method cannot be compiled

  // What every class of the image has learned, so that the next version of an app starts warm.
  jit::Incidents incidents;
  std::atomic<bool> was_optimized{};

 private:
  std::size_t footprint() const override {
    return sizeof *this + (layout ? bytes_in(layout->stops, layout->sites, layout->entries) : 0);
  }

  jit::CodeCache& cache_;
};

}  // namespace insula::vm
