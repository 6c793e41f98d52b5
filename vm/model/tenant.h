#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "insula/vm.h"
#include "support/scoped.h"

namespace insula::vm {

// One version of one app, or the system. Regions, arenas and threads each have one tenant that owns them.
struct Tenant : Immovable {
  Tenant(TenantId id, std::string name) : id(id), name(std::move(name)) {}

  bool is_system() const { return id == TenantId::system; }

  const TenantId id;
  const std::string name;
  std::atomic<bool> retired{};       // stopped, and waiting to be unloaded
  std::atomic<bool> sheds_caches{};  // while set, collections clear the soft references that lie in its regions

  std::atomic<std::uint64_t> heap_bytes{};       // kept by the heap
  std::atomic<std::uint64_t> live_bytes{};       // kept by the heap: what the last marking found
  std::atomic<std::uint64_t> allocated_bytes{};  // kept by the heap
  std::atomic<std::uint64_t> metaspace_bytes{};  // kept by its arenas, like the next two
  std::atomic<std::uint64_t> classes{};
  std::atomic<std::uint64_t> arenas{};
  std::atomic<std::uint64_t> threads{};
};

}  // namespace insula::vm
