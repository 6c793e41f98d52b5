// The heap as the runtime sees it. It knows nothing of threads: the caller stops the world and brings the roots.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "heap/roots.h"
#include "insula/vm.h"
#include "model/object.h"
#include "model/tenant.h"

namespace insula::vm {

class Metaspace;

enum class CollectorKind : std::uint8_t { serial, parallel, cms, g1 };

struct HeapOptions {
  CollectorKind collector = CollectorKind::serial;
  std::size_t initial_size = 0;  // -Xms; 0 to let the heap choose
  std::size_t maximum_size = 0;  // -Xmx
  std::size_t young_size = 0;    // -Xmn; 0 to let the heap choose, within new_ratio
  unsigned new_ratio = 2;
  unsigned survivor_ratio = 8;
  unsigned max_tenuring_threshold = Mark::max_age;
  unsigned workers = 1;                                 // the threads that share the work of a pause
  std::optional<std::chrono::milliseconds> pause_goal;  // g1 has one by default
  std::optional<unsigned> initiating_occupancy;         // the percentage of -Xmx at which cms and g1 mark
  unsigned time_ratio = 99;  // parallel aims at this much running for each unit of collecting
  bool verbose = false;      // a line on standard output for each collection
  bool verifies = false;     // checks the heap after every pause, and ends the process at a fault
};

// Where the fields of java.lang.ref.Reference lie, apart from the referent.
struct ReferenceFields {
  std::uint32_t next = 0;  // a FinalReference that has been found points here at itself, and is strong from then on
  std::uint32_t discovered = 0;  // chains the pending references
  std::uint32_t timestamp = 0;   // of a SoftReference: the clock when it was last read
};

// Zeroed memory that one thread allocates from, cut from a region of its tenant.
struct AllocationBuffer {
  std::byte* top = nullptr;
  std::byte* end = nullptr;
  std::size_t last_size = 0;  // the heap sizes the next buffer by it
  std::size_t taken = 0;      // all that the heap has given the thread, less what it has taken back

  // Approximate for another thread that is running.
  std::size_t allocated_bytes() const { return taken - std::min<std::size_t>(end - top, taken); }

  void* try_allocate(std::size_t size) {
    if (size > static_cast<std::size_t>(end - top)) return nullptr;
    top += size;
    return top - size;
  }
};

// Which of the edges that are safe to cut a marking cuts. Each includes the one before.
enum class Cut : std::uint8_t {
  by_age,       // soft references that have long not been read
  for_retired,  // also cache fields, and soft references that lie in, or point into, a retired tenant's regions or
                // classes
  all,          // every cache field and soft reference
};

struct CollectionRequest {
  Scope scope = Scope::young;  // a young collection becomes a full one if its survivors might not fit
  Cut cut = Cut::by_age;
  std::string_view cause;
};

struct HeapStatistics {
  MemoryUsage total;
  std::vector<MemoryPool> pools;
  std::vector<CollectorTotals> collectors;  // from the youngest to the most thorough
  std::uint64_t promoted_bytes = 0;
  std::chrono::nanoseconds concurrent_time{};
};

// What the heap wants of the thread that serves it.
enum class Chore : std::uint8_t { none, work_concurrently, work_in_pause };

// Names a request for a marking.
enum class MarkingTicket : std::uint32_t {};

class Heap : Immovable {
 public:
  // Throws std::runtime_error if the options contradict each other or the addresses are not to be had.
  // A process has one heap at a time.
  Heap(const HeapOptions& options, Metaspace& metaspace, Tenant& system);
  ~Heap();

  void set_reference_fields(const ReferenceFields& fields);

  // Zeroed memory for an object that does not fit in `buffer`, which it may replace. Null if a collection is due.
  // The caller makes an object of it before its next safepoint. The object need not be young.
  void* try_allocate(AllocationBuffer& buffer, Tenant& tenant, std::size_t size);

  // Empties `buffer`. Due when its thread ends or changes tenant, and for every buffer before a collection.
  void retire(AllocationBuffer& buffer);

  // A pinned object does not move. Pins nest, and do not keep it alive.
  void pin(Object* object);
  void unpin(Object* object);

  Tenant& owner_of(Object* object) const;

  // The references that collections have cleared or found, chained through `discovered`.
  bool has_pending_references() const;
  Object* take_pending_references();

  // What SoftReference.clock should hold: milliseconds, as of the last collection.
  std::int64_t soft_reference_clock() const;

  // These two never wait for a collection.
  std::uint64_t collection_count() const;
  HeapStatistics statistics() const;

  // Asks for a marking with class unloading that begins after this call. `cause` is a literal. The chores carry it
  // out, unless a full collection comes first.
  MarkingTicket request_marking(Cut cut, std::string_view cause);
  bool has_marked(MarkingTicket ticket) const;
  // Blocks, so it is for a safe region.
  void await_marking(MarkingTicket ticket) const;

  // One thread does the chores. No pause overlaps these three, but the program runs meanwhile.
  Chore next_chore() const;
  // Takes a fraction of a millisecond.
  void work_concurrently();
  // Due once in each `idle_period`. A heap that was hardly used since the last call makes a chore of shrinking.
  void check_for_idleness();
  static constexpr std::chrono::seconds idle_period{5};

  // The rest is for a stopped world with every buffer retired.

  // Does the chore if it is still wanted, and returns the pause's cause; nothing if not.
  std::optional<std::string_view> work_in_pause(Roots& roots);

  // A full collection abandons any concurrent work.
  void collect(const CollectionRequest& request, Roots& roots);

  // Collects, harder each time, until the allocation succeeds. Null means OutOfMemoryError.
  void* collect_and_allocate(AllocationBuffer& buffer, Tenant& tenant, std::size_t size, Roots& roots);

  // Passes what is left of `tenant` to the system; the heap then no longer points at it.
  void disown(Tenant& tenant);

  // Every live object, and perhaps dead ones. Exact right after a full collection.
  void for_each_object(FunctionRef<void(Object*)> visit);

  // The first broken invariant of the heap, in words; empty if there is none. Slow: it is meant for tests.
  std::string verify(Roots& roots);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace insula::vm
