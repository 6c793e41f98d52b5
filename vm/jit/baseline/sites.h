// Baseline code knows no loader. What its instructions resolve to, and what they count, lies in sites, which follow
// each method's MethodProfile. A site starts as zeros, which send its instruction down the slow path; that fills it in
// if the next time can be fast, writing the word that the code tests last.
#pragma once

#include <atomic>
#include <cstdint>

#include "model/class.h"

namespace insula::vm::jit {

// An instance's field needs no `statics`, and reading it no `is_volatile`; their sites end early.
struct FieldSite {
  std::atomic<std::uint32_t> offset;
  std::uint32_t is_volatile;
  std::uint32_t statics;  // the address of the Ref of the array, which lies in a Class
};

// ldc.
struct ConstantSite {
  std::atomic<const void*> value;
};

// new, newarray and anewarray.
struct AllocationSite {
  std::atomic<ClassId> klass;
};

struct BranchSite {
  std::uint32_t taken;
  std::uint32_t not_taken;
};

// A switch has a std::uint32_t for each case, and one for the default.

// The first two classes that an instruction has met; it holds them weakly. All that an aastore has.
struct TypeCounts {
  std::atomic<ClassId> classes[2];
  std::uint32_t counts[2];
  std::uint32_t others;
  std::uint32_t null_seen;
};

// checkcast and instanceof.
struct CastSite : TypeCounts {
  std::atomic<ClassId> klass;
};

// A call that selects by its receiver. The counts double as an inline cache.
struct VirtualCallSite : TypeCounts {
  std::atomic<Method*> targets[2];
  std::atomic<Method*> resolved;
};

// Any other call. Only one that the JDK links has an `appendix`.
struct DirectCallSite {
  std::atomic<Method*> target;
  std::uint32_t count;
  const Ref* appendix;
};

enum class SiteType : std::uint8_t {
  field,
  constant,
  allocation,
  branch,
  cases,
  array_store,
  cast,
  virtual_call,
  direct_call,
  linked_call,
};

constexpr bool has_type_counts(SiteType type) {
  return type == SiteType::array_store || type == SiteType::cast || type == SiteType::virtual_call;
}

}  // namespace insula::vm::jit
