#include "jit/code/safepoint_table.h"

#include <gtest/gtest.h>

#include <random>

namespace insula::vm::jit {
namespace {

using Numbers = std::vector<std::int64_t>;

Numbers flattened(const FrameState& state) {
  Numbers all;
  const auto add = [&](auto... numbers) { (all.push_back(static_cast<std::int64_t>(numbers)), ...); };
  const auto add_location = [&](const Location& at) { add(at.type, at.is_reference, at.value); };
  for (const InlinedScope& scope : state.scopes) {
    add(reinterpret_cast<std::intptr_t>(scope.method), scope.bci, scope.slots.size(), scope.locks.size());
    for (const Location& slot : scope.slots) add_location(slot);
    for (const HeldLock& lock : scope.locks) {
      add(lock.is_elided, lock.is_method_lock);
      add_location(lock.object);
    }
  }
  for (const VirtualObject& object : state.virtual_objects) {
    add(object.klass->id(), object.length, object.entries.size());
    for (const VirtualObject::Entry& entry : object.entries) {
      add(entry.offset, entry.kind);
      add_location(entry.value);
    }
  }
  return all;
}

class SafepointTableTest : public testing::Test {
 protected:
  Location any_location() {
    const auto type = static_cast<Location::Type>(random_() % 7);
    if (type == Location::Type::dead) return {};
    return {type, random_() % 2 == 0, static_cast<std::int64_t>(random_()) >> random_() % 64};
  }

  // Often has the same outer scopes as `like`.
  FrameState any_state(FrameState like) {
    like.scopes.resize(random_() % (like.scopes.size() + 1));
    InlinedScope& scope = like.scopes.emplace_back();
    scope.method = &methods_[random_() % methods_.size()];
    scope.bci = static_cast<Bci>(random_());
    for (unsigned left = random_() % 6; left > 0; --left) scope.slots.push_back(any_location());
    if (random_() % 3 == 0) scope.locks.push_back({any_location(), random_() % 2 == 0, random_() % 2 == 0});
    like.virtual_objects.assign(random_() % 2, {&klass_, 3, {{16, Kind::long_, any_location()}}});
    return like;
  }

  std::mt19937_64 random_{1};
  std::array<Method, 4> methods_;
  Class klass_;
};

TEST_F(SafepointTableTest, GivesBackWhatItWasGiven) {
  Compilation compilation;
  for (std::uint32_t index = 0; index < 500; ++index) {
    compilation.states.push_back(any_state(index > 0 ? compilation.states.back() : FrameState{}));
    compilation.safepoints.push_back({.return_address = CodeOffset{(index * 7919) % 5003},
                                      .state = index,
                                      .reference_slots = {-8 * static_cast<std::int32_t>(index), 16}});
  }
  const SafepointTable table{compilation};

  for (const Safepoint& safepoint : compilation.safepoints) {
    const SafepointTable::Entry& entry = table.at(safepoint.return_address);
    const FrameState& state = compilation.states[safepoint.state];
    EXPECT_EQ(flattened(table.state(entry)), flattened(state));

    auto scope = state.scopes.rbegin();
    table.for_each_activation(entry, [&](const Activation& activation) {
      EXPECT_EQ(&activation.method, scope->method);
      EXPECT_EQ(activation.bci, scope++->bci);
      return true;
    });
    EXPECT_EQ(scope, state.scopes.rend());

    std::vector<std::int32_t> slots;
    const auto add_slot = [&](std::int32_t offset) { slots.push_back(offset); };
    table.for_each_root(entry, {add_slot, [](std::uint32_t) {}, [](Class&) {}});
    EXPECT_EQ(slots, safepoint.reference_slots);
  }
}

}  // namespace
}  // namespace insula::vm::jit
