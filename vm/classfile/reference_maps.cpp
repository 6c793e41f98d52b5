#include "classfile/reference_maps.h"

#include <algorithm>
#include <list>
#include <mutex>

#include "classfile/flow/flow_graph.h"
#include "classfile/flow/liveness.h"
#include "support/check.h"

namespace insula::vm {

// A method's flow is analysed once, and each place where a frame is found gets its map on first use.
class ReferenceMaps : public Derived {
 public:
  struct Map {
    std::vector<ReturnAddress> addresses;  // the map holds for frames that have these
    std::vector<std::uint32_t> slots;      // in rising order
  };
  struct Place : Derived {
    std::vector<Map> maps;  // one, except in a subroutine

   private:
    std::size_t footprint() const override {
      std::size_t total = sizeof *this + bytes_in(maps);
      for (const Map& map : maps) total += bytes_in(map.addresses, map.slots);
      return total;
    }
  };

  ReferenceMaps(const ConstantPool& constants, const MethodInfo& method)
      : constants_(constants),
        method_(method),
        code_(method.code),
        graph_(constants, code_),
        liveness_(code_, graph_.blocks(), Liveness::Of::references),
        places_(code_.length) {
    const std::lock_guard lock{all().mutex};
    listed_ = all().maps.insert(all().maps.end(), this);
  }

  ~ReferenceMaps() override {
    const std::lock_guard lock{all().mutex};
    all().maps.erase(listed_);
  }

  static void forget_idle() {
    std::vector<const MethodInfo*> idle;
    {
      const std::lock_guard lock{all().mutex};
      for (ReferenceMaps* maps : all().maps) {
        if (!maps->was_used_.exchange(false, std::memory_order_relaxed)) idle.push_back(&maps->method_);
      }
    }
    for (const MethodInfo* method : idle) method->reference_maps.forget();
  }

  const std::vector<Map>& at(Bci bci) {
    was_used_.store(true, std::memory_order_relaxed);
    const auto make = [&] {
      auto place = std::make_unique<Place>();
      for (const std::uint32_t block : graph_.blocks_at(bci)) place->maps.push_back(compute(block, bci));
      return place;
    };
    return places_[offset_of(bci)].get(make).maps;
  }

 private:
  struct All {
    std::mutex mutex;
    std::list<ReferenceMaps*> maps;
  };

  // Never destroyed, as threads run on while the process exits.
  static All& all() {
    static All& the_one = *new All;
    return the_one;
  }

  std::size_t footprint() const override {
    return sizeof *this + graph_.footprint() + graph_.blocks().size() * sizeof(LocalSet) + bytes_in(places_);
  }

  Map compute(std::uint32_t block, Bci bci) const {
    FrameShape shape = graph_.shape_at_entry(block);
    for (const Instruction& instruction : Instructions{code_, graph_.blocks()[block].begin, bci}) {
      shape.step(constants_, code_, instruction);
    }
    Map map{std::move(shape.addresses)};
    liveness_.before(block, bci).for_each([&](unsigned local) { map.slots.push_back(local); });
    for (unsigned depth = 0; depth < shape.stack.size(); ++depth) {
      if (shape.stack[depth]) map.slots.push_back(code_.max_locals + depth);
    }
    return map;
  }

  const ConstantPool& constants_;
  const MethodInfo& method_;
  const Code& code_;
  FlowGraph graph_;
  Liveness liveness_;
  std::vector<Lazy<Place>> places_;  // by offset
  std::atomic<bool> was_used_{};
  std::list<ReferenceMaps*>::iterator listed_;
};

void forget_idle_reference_maps() { ReferenceMaps::forget_idle(); }

void for_each_reference_slot(const ClassImage& image, const MethodInfo& method, Bci bci,
                             FunctionRef<std::uint32_t(unsigned slot)> read_slot,
                             FunctionRef<void(unsigned slot)> visit) {
  const auto analyse = [&] { return std::make_unique<ReferenceMaps>(image.constants, method); };
  const std::vector<ReferenceMaps::Map>& maps = method.reference_maps.get(analyse).at(bci);
  if (maps.size() == 1) {
    for (const unsigned slot : maps.front().slots) visit(slot);
    return;
  }

  // An int may look like a return address, so several maps may fit. The frame then has the same future under each, and
  // a slot on which they disagree is never used as a reference.
  std::optional<std::vector<std::uint32_t>> agreed;
  const auto is_in_frame = [&](const ReturnAddress& address) {
    return read_slot(address.slot) == offset_of(address.target);
  };
  for (const ReferenceMaps::Map& map : maps) {
    if (!std::ranges::all_of(map.addresses, is_in_frame)) continue;
    if (!agreed) agreed = map.slots;
    std::erase_if(*agreed, [&](std::uint32_t slot) { return !std::ranges::binary_search(map.slots, slot); });
  }
  INSULA_CHECK(agreed.has_value());
  for (const unsigned slot : *agreed) visit(slot);
}

}  // namespace insula::vm
