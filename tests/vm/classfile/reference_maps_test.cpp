#include "classfile/reference_maps.h"

#include <gmock/gmock.h>

#include "class_builder.h"
#include "classfile/flow/flow_graph.h"
#include "classfile/flow/liveness.h"
#include "classfile/verifier/verdict.h"

namespace insula::vm::test {
namespace {

using enum Opcode;
using testing::ElementsAre;
using testing::IsEmpty;

class OneMethod {
 public:
  explicit OneMethod(const MethodSpec& spec, ClassBuilder builder = ClassBuilder{49}) {
    builder.add_method(spec);
    image_ = builder.parse();
    if (const auto& failure = verdict_of(*image_).failure) ADD_FAILURE() << failure->message;
  }

  const ConstantPool& constants() const { return image_->constants; }
  const Code& code() const { return image_->methods[0].code; }

  std::vector<unsigned> references_at(unsigned offset, std::map<unsigned, std::uint32_t> frame = {}) const {
    std::vector<unsigned> slots;
    for_each_reference_slot(
        *image_, image_->methods[0], bci_at(offset), [&](unsigned slot) { return frame[slot]; },
        [&](unsigned slot) { slots.push_back(slot); });
    return slots;
  }

 private:
  std::unique_ptr<ClassImage> image_;
};

TEST(ReferenceMaps, HoldTheLiveLocalsAndTheStack) {
  const OneMethod method{{.descriptor = "(LA;JLB;)LB;", .code = {lload_1, aload_3, dup_x2, pop, pop2, areturn}}};
  EXPECT_THAT(method.references_at(0), ElementsAre(3));
  EXPECT_THAT(method.references_at(2), ElementsAre(6));
  EXPECT_THAT(method.references_at(3), ElementsAre(4, 7));
  EXPECT_THAT(method.references_at(5), ElementsAre(4));
}

TEST(ReferenceMaps, AreFreedWhenNoFrameHasAskedForAWhile) {
  const OneMethod method{{.descriptor = "(LA;)LA;", .code = {aload_0, areturn}}};
  const std::size_t without = Derived::total_bytes();
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(method.references_at(0), ElementsAre(0));
    forget_idle_reference_maps();
    EXPECT_GT(Derived::total_bytes(), without);
    forget_idle_reference_maps();
    EXPECT_EQ(Derived::total_bytes(), without);
  }
}

TEST(ReferenceMaps, KeepWhatAHandlerReads) {
  const OneMethod method{
      {.descriptor = "(LA;)LA;", .code = {nop, nop, aconst_null, areturn, aload_0, areturn}, .handlers = {{1, 2, 4}}}};
  EXPECT_THAT(method.references_at(0), ElementsAre(0));
  EXPECT_THAT(method.references_at(1), ElementsAre(0));
  EXPECT_THAT(method.references_at(2), IsEmpty());
  EXPECT_THAT(method.references_at(4), ElementsAre(0, 4));
}

TEST(ReferenceMaps, LeaveOutAStackSlotThatIsAReferenceOnOnePathOnly) {
  const OneMethod method{{.descriptor = "(I)V",
                          .code = {aconst_null, iload_0, ifeq, U16{5}, pop, iconst_1, return_},
                          .frames = {{64 + 7, 0}}},
                         ClassBuilder{}};
  EXPECT_THAT(method.references_at(5), ElementsAre(4));
  EXPECT_THAT(method.references_at(7), IsEmpty());
}

// Local 0 holds an int during the first call and a reference during the second.
TEST(ReferenceMaps, DependOnWhoCalledTheSubroutine) {
  const OneMethod method{{.code = {iconst_0, istore_0, jsr, U16{10},    // returns to 5
                                   aconst_null, astore_0, jsr, U16{5},  // returns to 10
                                   aload_0, athrow,                     //
                                   astore_1, nop, ret, 1}}};            // at 12
  EXPECT_THAT(method.references_at(12, {{4, 5}}), IsEmpty());
  EXPECT_THAT(method.references_at(12, {{4, 10}}), ElementsAre(0));
  EXPECT_THAT(method.references_at(13, {{1, 5}}), IsEmpty());
  EXPECT_THAT(method.references_at(13, {{1, 10}}), ElementsAre(0));
}

TEST(FlowGraph, CopiesASubroutineForEachCallerAndLeavesOutDeadCode) {
  const OneMethod method{{.code = {jsr, U16{8}, jsr, U16{5}, return_, nop, astore_1, ret, 1}}};
  const FlowGraph graph{method.constants(), method.code()};
  EXPECT_EQ(graph.blocks_at(Bci{8}).size(), 2);
  EXPECT_EQ(graph.blocks_at(Bci{6}).size(), 1);
  EXPECT_THAT(graph.blocks_at(Bci{7}), IsEmpty());
  const auto depths = stack_depths(method.constants(), method.code(), graph);
  EXPECT_EQ(depths[8], 1);
  EXPECT_EQ(depths[9], 0);
  EXPECT_EQ(depths[7], std::nullopt);
}

TEST(FlowGraph, IsNotMultipliedByAddressesThatSubroutinesLeaveBehind) {
  // Each stage has a subroutine with two callers and a local of its own, which jumps to the next stage.
  constexpr int stages = 60;
  MethodSpec spec{.max_locals = stages};
  for (int stage = 0; stage < stages; ++stage) {
    spec.code.emplace_back(join({iconst_0, ifeq, U16{6}, jsr, U16{9}, jsr, U16{6}, goto_, U16{11},  //
                                 astore, stage, iconst_0, ifeq, U16{5}, ret, stage}));
  }
  spec.code.emplace_back(return_);
  const OneMethod method{spec};
  EXPECT_LT(FlowGraph(method.constants(), method.code()).blocks().size(), 20 * stages);
}

TEST(Liveness, FollowsLoopsAndCountsBothSlotsOfALong) {
  const OneMethod method{{.max_locals = 200, .code = {lconst_0, lstore, 130, lload, 130, l2i, ifeq, U16{-3}, return_}}};
  const BasicBlocks blocks{method.code()};
  const Liveness liveness{method.code(), blocks.all()};
  const auto live_before = [&](Bci bci) {
    std::vector<unsigned> locals;
    liveness.before(blocks.index_at(bci), bci).for_each([&](unsigned local) { locals.push_back(local); });
    return locals;
  };
  EXPECT_THAT(live_before(Bci{1}), IsEmpty());
  EXPECT_THAT(live_before(Bci{6}), ElementsAre(130, 131));
  EXPECT_THAT(live_before(Bci{9}), IsEmpty());
}

}  // namespace
}  // namespace insula::vm::test
