// Random methods full of subroutines run on a toy machine that collects before every instruction. If the verifier
// accepts one, it must never misuse a value, and the maps must name no other value and miss no reference that is used.
#include <gtest/gtest.h>

#include <random>

#include "class_builder.h"
#include "classfile/reference_maps.h"
#include "classfile/verifier/verdict.h"

namespace insula::vm::test {
namespace {

using enum Opcode;

constexpr int toy_locals = 4;

// Statements are padded to one size, so that any can be a target. The first two locals hold data, the others addresses.
MethodSpec random_method(std::mt19937& random) {
  constexpr int statement_size = 4;
  constexpr int routine_size = 6;
  constexpr int routines = 3;
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  const auto local = [&](int usual) { return below(12) == 0 ? below(toy_locals) : usual; };

  MethodSpec spec{.descriptor = "(LA;I)V", .max_locals = toy_locals};
  for (int at = 0; at < routines * routine_size; ++at) {
    const int routine = at / routine_size;
    const auto distance_to = [&](int statement, int lead) { return U16{(statement - at) * statement_size - lead}; };
    const int nearby = (below(6) == 0 ? below(routine + 1) : routine) * routine_size + 1 + below(routine_size - 1);
    const int callee = routine + 1 < routines ? routine + 1 + below(routines - routine - 1) : 0;
    const Pieces call = callee == 0 ? Pieces{nop} : Pieces{jsr, distance_to(callee * routine_size, 0)};
    const std::vector<Pieces> choices{{aconst_null, astore, local(below(2))},
                                      {iconst_0, istore, local(below(2))},
                                      {aload, local(0), monitorenter},
                                      {iload, local(1), ineg, pop},
                                      {iconst_0, ifeq, distance_to(nearby, 1)},
                                      call,
                                      call};
    Bytes statement = join(choices[below(std::ssize(choices))]);
    if (at % routine_size == 0 && routine > 0)
      statement = join({aconst_null, swap, astore_0 + local(routine + 1), pop});
    if (at % routine_size == routine_size - 1)
      statement = routine == 0 ? join({return_}) : join({ret, local(routine + 1)});
    statement.resize(statement_size);
    spec.code.emplace_back(statement);
  }
  const int end = routines * routine_size * statement_size;
  spec.code.emplace_back(join({pop, goto_, U16{(1 + below(routine_size - 1)) * statement_size - end - 1}}));
  const int first = below(routines * routine_size);
  spec.handlers = {{first * statement_size, std::min(end, (first + 1 + below(4)) * statement_size), end}};
  return spec;
}

class ToyMachine {
 public:
  ToyMachine(const ClassImage& image, std::mt19937& random)
      : image_(image), method_(image.methods[0]), random_(random) {}

  void run() {
    for (int steps = 0; steps < 150 && !testing::Test::HasFailure(); ++steps) {
      collect();
      const ExceptionHandler guard = method_.code.handler(0);
      if (bci_ >= guard.start && bci_ < guard.end && random_() % 8 == 0) {
        slots_.resize(toy_locals);
        slots_.push_back({'A'});
        bci_ = guard.handler;
      } else if (!step(decode(method_.code, bci_))) {
        return;
      }
    }
  }

 private:
  struct Value {
    char type = '?';  // 'A', 'I', 'R', or '?' if it must not be used
    std::uint32_t bits = 0;
  };

  void collect() {
    std::vector<bool> visited(slots_.size());
    for_each_reference_slot(
        image_, method_, bci_, [&](unsigned slot) { return slots_.at(slot).bits; },
        [&](unsigned slot) {
          EXPECT_EQ(slots_.at(slot).type, 'A');
          visited[slot] = true;
        });
    for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
      if (slots_[slot].type == 'A' && !visited[slot]) slots_[slot].type = '?';
    }
  }

  Value take() {
    const Value top = slots_.back();
    slots_.pop_back();
    return top;
  }

  bool step(const Instruction& instruction) {
    const OpInfo& op = instruction.info();
    bci_ = instruction.next();
    if (instruction.opcode == ret) {
      EXPECT_EQ(slots_[instruction.index].type, 'R');
      bci_ = bci_at(slots_[instruction.index].bits);
    } else if (op.has(OpInfo::reads_local)) {
      EXPECT_EQ(slots_[instruction.index].type, op.pushes.front());
      slots_.push_back(slots_[instruction.index]);
    } else if (op.has(OpInfo::writes_local)) {
      slots_[instruction.index] = take();
    } else if (instruction.opcode == swap) {
      std::swap(slots_.end()[-1], slots_.end()[-2]);
    } else if (instruction.opcode == pop) {
      take();
    } else {
      for (const char type : op.pops) EXPECT_EQ(take().type, type);
      // Ints take values that could be return addresses.
      const unsigned bits = instruction.opcode == jsr ? offset_of(bci_) : random_() % 12 * 4 + 3;
      for (const char type : op.pushes) slots_.push_back({type, bits});
      if (op.has(OpInfo::branches) && (op.has(OpInfo::ends_flow) || random_() % 2 == 0)) bci_ = instruction.target();
    }
    return !op.has(OpInfo::returns);
  }

  const ClassImage& image_;
  const MethodInfo& method_;
  std::mt19937& random_;
  std::vector<Value> slots_{{'A'}, {'I'}, {}, {}};
  Bci bci_{0};
};

TEST(Subroutines, ThatVerifyRunSafelyUnderConstantCollection) {
  std::mt19937 random{7};
  int verified = 0;
  for (int round = 0; round < 2500; ++round) {
    ClassBuilder builder{48};
    builder.add_method(random_method(random));
    const auto image = builder.parse();
    if (verdict_of(*image).failure) continue;
    ++verified;
    for (int run = 0; run < 4; ++run) ToyMachine{*image, random}.run();
    ASSERT_FALSE(HasFailure()) << "round " << round;
  }
  EXPECT_GT(verified, 300);
  EXPECT_LT(verified, 2200);
}

}  // namespace
}  // namespace insula::vm::test
