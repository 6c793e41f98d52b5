// A collector is a policy: it says which of the shared phases run, and when.
#pragma once

#include <memory>
#include <string_view>

#include "heap/cycle.h"

namespace insula::vm {

class Collector : Immovable {
 public:
  explicit Collector(HeapParts& heap) : heap_(heap) {}
  virtual ~Collector() = default;

  // Empties eden, by a full collection if nothing less will do.
  virtual void collect_young(Cycle& cycle) = 0;
  virtual void collect_full(Cycle& cycle) = 0;

  // As in Heap. A step of concurrent work returns the name of its phase.
  virtual Chore next_chore() const = 0;
  virtual std::string_view work_concurrently() { return {}; }
  virtual void work_in_pause(Cycle& cycle) = 0;

  virtual bool awaits_remark() const { return false; }
  virtual std::size_t eden_limit() const { return heap_.pause_model.eden_limit(false); }

 protected:
  HeapParts& heap_;
};

// Serial and parallel differ in the number of workers, and in the goal that sizes the generations.
std::unique_ptr<Collector> make_stopping_collector(HeapParts& heap);
std::unique_ptr<Collector> make_cms_collector(HeapParts& heap);
std::unique_ptr<Collector> make_g1_collector(HeapParts& heap);

}  // namespace insula::vm
