#include "jit/code/safepoint_table.h"

#include <algorithm>
#include <set>
#include <string>
#include <unordered_map>

namespace insula::vm::jit {
namespace {

constexpr unsigned reference_flag = 8;  // above every Location::Type

// Seven bits to a byte, the sign in the lowest.
class PackedRecord {
 public:
  template <class T>
  void put(T number) {
    const auto value = static_cast<std::int64_t>(number);
    std::uint64_t bits = static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
    for (; bits >= 0x80; bits >>= 7) bytes.push_back(static_cast<char>(bits | 0x80));
    bytes.push_back(static_cast<char>(bits));
  }
  void put(const Location& location) {
    put(static_cast<unsigned>(location.type) | (location.is_reference ? reference_flag : 0));
    if (location.type != Location::Type::dead) put(location.value);
  }
  void put_all(const auto& items) {
    put(items.size());
    for (const auto& item : items) put(item);
  }

  std::string bytes;
};

class PackedReader {
 public:
  explicit PackedReader(const std::uint8_t* at) : at_(at) {}

  template <class T = std::uint32_t>
  T get() {
    std::uint64_t bits = 0;
    for (unsigned shift = 0;; shift += 7) {
      bits |= std::uint64_t{*at_ & 0x7fU} << shift;
      if (*at_++ < 0x80) return static_cast<T>(bits >> 1 ^ -(bits & 1));
    }
  }
  Location location() {
    const unsigned tag = get();
    Location result{static_cast<Location::Type>(tag & ~reference_flag), (tag & reference_flag) != 0};
    if (result.type != Location::Type::dead) result.value = get<std::int64_t>();
    return result;
  }

 private:
  const std::uint8_t* at_;
};

void for_each_location(const FrameState& state, FunctionRef<void(const Location&)> visit) {
  for (const InlinedScope& scope : state.scopes) {
    for (const Location& slot : scope.slots) visit(slot);
    for (const HeldLock& lock : scope.locks) visit(lock.object);
  }
  for (const VirtualObject& object : state.virtual_objects) {
    for (const VirtualObject::Entry& entry : object.entries) visit(entry.value);
  }
}

}  // namespace

class SafepointTable::Writer {
 public:
  explicit Writer(SafepointTable& table) : table_(table) { table.stream_.push_back(0); }

  std::uint32_t add_state(const FrameState& state) {
    std::uint32_t innermost = 0;
    for (const InlinedScope& scope : state.scopes) innermost = add_scope(innermost, scope);
    PackedRecord record;
    record.put(innermost);
    record.put(state.virtual_objects.size());
    for (const VirtualObject& object : state.virtual_objects) {
      record.put(object.klass->id());
      record.put(object.length);
      record.put(object.entries.size());
      for (const VirtualObject::Entry& entry : object.entries) {
        record.put(entry.offset);
        record.put(entry.kind);
        record.put(entry.value);
      }
    }
    return add(record);
  }

  std::uint32_t add_roots(const Safepoint& safepoint, const FrameState& state) {
    std::set<std::int64_t> objects;
    for_each_location(state, [&](const Location& location) {
      if (location.type == Location::Type::object) objects.insert(location.value);
    });
    PackedRecord record;
    record.put_all(safepoint.reference_slots);
    record.put_all(objects);
    record.put(state.virtual_objects.size());
    for (const VirtualObject& object : state.virtual_objects) record.put(object.klass->id());
    return add(record);
  }

 private:
  std::uint32_t add_scope(std::uint32_t caller, const InlinedScope& scope) {
    const auto [method, is_new] = method_indexes_.try_emplace(scope.method, table_.methods_.size());
    if (is_new) table_.methods_.push_back(scope.method);
    PackedRecord record;
    record.put(caller);
    record.put(method->second);
    record.put(scope.bci);
    record.put_all(scope.slots);
    record.put(scope.locks.size());
    for (const HeldLock& lock : scope.locks) {
      record.put(lock.is_elided);
      record.put(lock.is_method_lock);
      record.put(lock.object);
    }
    return add(record);
  }

  std::uint32_t add(const PackedRecord& record) {
    std::vector<std::uint8_t>& stream = table_.stream_;
    const auto [entry, is_new] = positions_.try_emplace(record.bytes, stream.size());
    if (is_new) stream.insert(stream.end(), record.bytes.begin(), record.bytes.end());
    return entry->second;
  }

  SafepointTable& table_;
  std::unordered_map<std::string, std::uint32_t> positions_;
  std::unordered_map<Method*, std::uint32_t> method_indexes_;
};

SafepointTable::SafepointTable(const Compilation& compilation) {
  Writer writer{*this};
  std::vector<std::uint32_t> states(compilation.states.size());
  entries_.reserve(compilation.safepoints.size());
  for (const Safepoint& safepoint : compilation.safepoints) {
    const FrameState& state = compilation.states[safepoint.state];
    std::uint32_t& position = states[safepoint.state];
    if (position == 0) position = writer.add_state(state);
    // No collection ever finds a frame at a trap.
    const std::uint32_t roots = safepoint.trap == Trap::none ? writer.add_roots(safepoint, state) : 0;
    entries_.push_back(
        {safepoint.return_address, position, roots, safepoint.reference_registers, safepoint.resume, safepoint.trap});
  }
  std::ranges::sort(entries_, {}, &Entry::return_address);
  stream_.shrink_to_fit();
}

const SafepointTable::Entry& SafepointTable::at(CodeOffset return_address) const {
  const auto found = std::ranges::lower_bound(entries_, return_address, {}, &Entry::return_address);
  INSULA_CHECK(found != entries_.end() && found->return_address == return_address);
  return *found;
}

FrameState SafepointTable::state(const Entry& entry) const {
  FrameState state;
  PackedReader in{&stream_[entry.state]};
  for (std::uint32_t position = in.get(); position != 0;) {
    PackedReader scope_in{&stream_[position]};
    position = scope_in.get();
    InlinedScope& scope = *state.scopes.emplace(state.scopes.begin());
    scope.method = methods_[scope_in.get()];
    scope.bci = scope_in.get<Bci>();
    scope.slots.resize(scope_in.get());
    for (Location& slot : scope.slots) slot = scope_in.location();
    scope.locks.resize(scope_in.get());
    for (HeldLock& lock : scope.locks) {
      lock.is_elided = scope_in.get<bool>();
      lock.is_method_lock = scope_in.get<bool>();
      lock.object = scope_in.location();
    }
  }
  state.virtual_objects.resize(in.get());
  for (VirtualObject& object : state.virtual_objects) {
    object.klass = class_with_id(in.get<ClassId>());
    object.length = in.get<std::int32_t>();
    object.entries.resize(in.get());
    for (VirtualObject::Entry& field : object.entries) field = {in.get(), in.get<Kind>(), in.location()};
  }
  return state;
}

bool SafepointTable::for_each_activation(const Entry& entry, FunctionRef<bool(const Activation&)> visit) const {
  for (std::uint32_t position = PackedReader{&stream_[entry.state]}.get(); position != 0;) {
    PackedReader in{&stream_[position]};
    position = in.get();
    if (!visit({*methods_[in.get()], in.get<Bci>()})) return false;
  }
  return true;
}

void SafepointTable::for_each_root(const Entry& entry, const RootCallbacks& visit) const {
  INSULA_CHECK(entry.roots != 0);
  PackedReader in{&stream_[entry.roots]};
  for (unsigned left = in.get(); left > 0; --left) visit.slot(in.get<std::int32_t>());
  for (unsigned left = in.get(); left > 0; --left) visit.object(in.get());
  for (unsigned left = in.get(); left > 0; --left) visit.virtual_class(*class_with_id(in.get<ClassId>()));
}

}  // namespace insula::vm::jit
