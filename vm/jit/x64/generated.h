// Machine code other than methods', and what the rest of the JIT needs to know of instructions.
#pragma once

#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "jit/code/code_cache.h"
#include "jit/compile_log.h"
#include "jit/stubs.h"
#include "model/address_space.h"
#include "support/function_ref.h"

namespace insula::vm {
struct Known;
class Monitors;
}  // namespace insula::vm

namespace insula::vm::jit {

inline constexpr std::uint8_t call_opcode = 0xe8;
inline constexpr std::uint8_t jump_opcode = 0xe9;
inline constexpr std::size_t call_size = 5;

inline void write_call(std::uint8_t* at, const void* target) {
  const auto distance = static_cast<std::int32_t>(static_cast<const std::uint8_t*>(target) - (at + call_size));
  *at = call_opcode;
  std::memcpy(at + 1, &distance, sizeof distance);
}

// The first stub of all. Called with a supertype and then a class pushed, it pops them, keeps every register, and sets
// the zero flag if the class is a subtype.
inline const void* search_supertypes_stub() { return reinterpret_cast<const void*>(address_space::code); }

// `cache` is empty. `code` comes to own the stubs.
Stubs generate_stubs(CodeCache& cache, MachineCode& code, const Monitors& monitors);

// Entries that do a method's usual work without leaving for its Invoker or its bytecode.
class QuickEntries : Immovable {
 public:
  QuickEntries(CodeCache& cache, const Stubs& stubs, const Known& known, CompileLog& log)
      : cache_(cache), stubs_(stubs), known_(known), log_(log) {}

  // Null if the method has none.
  const void* entry_for(const Method& method);

 private:
  class Generator;

  const void* entry_named(const std::string& name, const void* fallback, FunctionRef<void(Generator&)> generate);

  CodeCache& cache_;
  const Stubs& stubs_;
  const Known& known_;
  CompileLog& log_;
  std::mutex mutex_;
  std::map<std::string, MachineCode> entries_;
};

}  // namespace insula::vm::jit
