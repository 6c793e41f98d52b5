#include <gmock/gmock.h>

#include "class_builder.h"
#include "classfile/verifier/verdict.h"

namespace insula::vm::test {
namespace {

using enum Opcode;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The failure's message, or "verified".
std::string verifying(ClassBuilder builder, const MethodSpec& method) {
  builder.add_method(method);
  const auto image = builder.parse();
  const std::optional<VerifyFailure>& failure = verdict_of(*image).failure;
  if (!failure) return "verified";
  return (failure->flaw == VerifyFailure::Flaw::unsafe_code ? "" : "format: ") + failure->message;
}

// "A < B" for assignability, "A . member" for protected access.
std::vector<std::string> assumed_by(ClassBuilder builder, const MethodSpec& method) {
  builder.add_method(method);
  const auto image = builder.parse();
  if (const auto& failure = verdict_of(*image).failure) return {failure->message};
  std::vector<std::string> lines;
  for (const Assumption& each : verdict_of(*image).assumptions) {
    std::string& line = lines.emplace_back(each.from.empty() ? "array" : each.from);
    line += each.member == 0 ? " < " : " . ";
    line += each.member == 0 ? each.to : image->constants.member(each.member).name;
  }
  return lines;
}

// Straight-line code, which inference and type checking must judge alike.
class BothPasses : public testing::TestWithParam<int> {
 protected:
  std::string run(const std::string& descriptor, const Pieces& code) {
    return verifying(b, {.descriptor = descriptor, .code = code});
  }
  std::string run_constructor(const Pieces& code) { return verifying(b, {.name = "<init>", .flags = 0, .code = code}); }
  U16 constructor_of(const std::string& holder) { return b.member(Tag::method, holder, "<init>", "()V"); }

  ClassBuilder b{GetParam()};
};
INSTANTIATE_TEST_SUITE_P(Verifier, BothPasses, testing::Values(49, 61), testing::PrintToStringParamName());

TEST_P(BothPasses, NameTheCauseAndThePlace) {
  EXPECT_EQ(run("(F)I", {iconst_0, fload_0, iadd, ireturn}),
            "Bad type on operand stack: expected int but found float, in int p.Subject.f(float) at offset 2 (iadd)");
}

TEST_P(BothPasses, KeepCodeWithinItsBounds) {
  EXPECT_THAT(run("()V", {pop, return_}), HasSubstr("underflow"));
  EXPECT_THAT(run("()V", {lconst_0, lconst_0, iconst_0, return_}), HasSubstr("overflow"));
  EXPECT_THAT(run("()V", {nop}), HasSubstr("falls off"));
  EXPECT_THAT(run("()V", {lconst_0, lstore_3, return_}), HasSubstr("Illegal local"));
  EXPECT_THAT(run("()V", {goto_, U16{1}}), HasSubstr("Illegal target"));
  EXPECT_THAT(run("()V", {goto_w, U32{65536}}), HasSubstr("Illegal target"));
  EXPECT_THAT(run("()V", {return_, 0xff}), HasSubstr("Bad instruction"));
  EXPECT_THAT(run("()V", {getstatic, b.class_("A"), return_}), HasSubstr("wrong kind"));
  EXPECT_THAT(run("()V", {iconst_0, newarray, 3, return_}), HasSubstr("primitive array type"));
  EXPECT_THAT(verifying(b, {.code = {sipush, U16{0}, return_}, .handlers = {{1, 3, 3}}}), HasSubstr("format: "));
}

TEST_P(BothPasses, KeepLongsWhole) {
  EXPECT_EQ(run("()V", {lconst_0, iconst_0, dup_x2, pop, pop2, pop, return_}), "verified");
  EXPECT_THAT(run("()V", {lconst_0, pop, pop, return_}), HasSubstr("Splits"));
  EXPECT_THAT(run("()V", {lconst_0, iconst_0, swap, return_}), HasSubstr("Splits"));
  EXPECT_THAT(run("()V", {lconst_0, dup_x1, return_}), HasSubstr("Splits"));
  EXPECT_THAT(run("(J)J", {iconst_0, istore_1, lload_0, lreturn}), HasSubstr("Bad local"));
  EXPECT_THAT(run("(II)I", {lconst_0, lstore_0, iload_1, ireturn}), HasSubstr("Bad local"));
}

TEST_P(BothPasses, KnowArrays) {
  EXPECT_EQ(run("([Z)I", {aload_0, iconst_0, baload, ireturn}), "verified");
  EXPECT_EQ(run("([[I)[Ljava/lang/Cloneable;", {aload_0, areturn}), "verified");
  EXPECT_EQ(run("([[I)[I", {aload_0, iconst_0, aaload, areturn}), "verified");
  EXPECT_THAT(run("([I)V", {aload_0, iconst_0, aaload, return_}), HasSubstr("Bad type"));
  EXPECT_THAT(run("([I)[Ljava/lang/Object;", {aload_0, areturn}), HasSubstr("Bad type"));
  EXPECT_THAT(run("([B)[Z", {aload_0, areturn}), HasSubstr("Bad type"));
  EXPECT_THAT(run("(LA;)I", {aload_0, arraylength, ireturn}), HasSubstr("expected an array"));
}

TEST_P(BothPasses, SeeObjectsConstructedBeforeUse) {
  const U16 a = b.class_("A");
  EXPECT_EQ(run("()LA;", {new_, a, dup, invokespecial, constructor_of("A"), areturn}), "verified");
  EXPECT_THAT(run("()LA;", {new_, a, areturn}), HasSubstr("uninitialized"));
  EXPECT_THAT(run("()V", {new_, a, invokespecial, constructor_of("B"), return_}), HasSubstr("another class"));
  EXPECT_THAT(run("(LA;)V", {aload_0, invokespecial, constructor_of("A"), return_}), HasSubstr("Bad type"));
  EXPECT_THAT(run_constructor({return_}), HasSubstr("must call super()"));
  EXPECT_THAT(run_constructor({aload_0, invokespecial, constructor_of("A"), return_}), HasSubstr("cannot initialize"));
}

TEST_P(BothPasses, LetOnlyNewerFilesLockAnUnconstructedObject) {
  EXPECT_EQ(run("()V", {new_, b.class_("A"), monitorenter, return_}) == "verified", b.major_version > 49);
}

TEST_P(BothPasses, LetAConstructorSetOnlyItsOwnFieldsEarly) {
  b.add_field(0, "own", "I");
  const auto setting = [&](const std::string& field) {
    return run_constructor({aload_0, iconst_0, putfield, b.member(Tag::field, b.name, field, "I"),  //
                            aload_0, invokespecial, constructor_of(b.super_name), return_});
  };
  EXPECT_EQ(setting("own"), "verified");
  EXPECT_THAT(setting("inherited"), HasSubstr("uninitialized this"));
}

TEST_P(BothPasses, ListEachAssumptionOnceAndInOrder) {
  const U16 take = b.member(Tag::method, "X", "take", "(LB;[LD;LE;Ljava/lang/Object;)V");
  const Bytes call = join({aload_0, aload_1, aload_1, aload_0, invokestatic, take});
  EXPECT_THAT(assumed_by(b, {.descriptor = "(LA;[LC;)V", .code = {call, call, return_}}),
              ElementsAre("array < E", "C < D", "A < B"));
}

TEST_P(BothPasses, AssumeAccessOnlyToWhatMayBeProtected) {
  const auto calling = [&](const std::string& receiver, const std::string& holder, const std::string& name) {
    const U16 method = b.member(Tag::method, holder, name, "()V");
    return assumed_by(b, {.descriptor = "(" + receiver + ")V", .code = {aload_0, invokevirtual, method, return_}});
  };
  EXPECT_THAT(calling("LA;", "java/lang/Object", "finalize"), ElementsAre("A . finalize"));
  EXPECT_THAT(calling("LA;", "java/lang/Object", "notify"), IsEmpty());
  EXPECT_THAT(calling("[I", "java/lang/Object", "clone"), IsEmpty());
  EXPECT_THAT(calling("LA;", "A", "run"), IsEmpty());
  b.super_name = "Base";
  EXPECT_THAT(calling("LA;", "A", "run"), ElementsAre("A . run"));
  EXPECT_THAT(calling("Lp/Subject;", "Base", "run"), IsEmpty());
}

TEST_P(BothPasses, RefuseAMethodPastTheLimits) {
  MethodSpec guarded{.code = {Bytes(60000), return_}};
  guarded.handlers.assign(300, {0, 60000, 60000});
  EXPECT_THAT(verifying(b, guarded), HasSubstr("too many exception handlers"));
  guarded.handlers.resize(10);
  guarded.max_locals = 65535;
  EXPECT_THAT(verifying(b, guarded), HasSubstr("too many exception handlers"));
}

TEST(TypeChecking, HoldsEveryPathToTheStackMaps) {
  ClassBuilder b;
  const auto with_frames = [&](const std::vector<Pieces>& frames) {
    return verifying(b, {.descriptor = "(I)V", .code = {iload_0, ifeq, U16{3}, return_}, .frames = frames});
  };
  EXPECT_EQ(with_frames({{4}}), "verified");
  EXPECT_EQ(with_frames({{250, U16{4}}}), "verified");
  EXPECT_THAT(with_frames({}), HasSubstr("Expecting a stack map frame at offset 4"));
  EXPECT_THAT(with_frames({{3}}), HasSubstr("where no instruction does"));
  EXPECT_THAT(with_frames({{64 + 4, 1}}), HasSubstr("The stack has 0 slots, but 1"));
  EXPECT_THAT(with_frames({{252, U16{4}, 2}}), HasSubstr("Local 1 holds no usable value, but float"));
  for (const Pieces& malformed : std::vector<Pieces>{{128},
                                                     {249, U16{4}},
                                                     {252, U16{4}},
                                                     {252, U16{4}, 9},
                                                     {252, U16{4}, 8, U16{0}},
                                                     {253, U16{4}, 4, 4},
                                                     {4, 0}}) {
    EXPECT_THAT(with_frames({malformed}), testing::StartsWith("format: "));
  }
}

TEST(TypeChecking, ShowsAHandlerTheLocalsBeforeEachInstruction) {
  ClassBuilder b;
  const Pieces frame{64 + 3, 7, b.class_("java/lang/Throwable")};
  const auto guarding = [&](int end) {
    return verifying(b, {.descriptor = "(I)V",
                         .code = {fconst_0, fstore_0, return_, athrow},
                         .handlers = {{0, end, 3}},
                         .frames = {frame}});
  };
  EXPECT_EQ(guarding(2), "verified");
  EXPECT_THAT(guarding(3), HasSubstr("Local 0 holds float"));
}

TEST(TypeChecking, FallsBackToInferenceOnlyForVersion50) {
  for (const int version : {50, 51}) {
    ClassBuilder b{version};
    b.add_method({.code = {jsr, U16{4}, return_, astore_0, ret, 0}});
    const auto image = b.parse();
    const Verdict* fallback = fallback_verdict_of(*image, verdict_of(*image).failure.value());
    EXPECT_EQ(fallback != nullptr && !fallback->failure, version == 50);
  }
}

TEST(TypeChecking, FallsBackFromAStackMapThatDoesNotFitButNotFromAMalformedOne) {
  const auto falls_back = [](const Pieces& frame) {
    ClassBuilder b{50};
    b.add_method({.max_locals = 0, .code = {return_}, .frames = {frame}});
    const auto image = b.parse();
    return fallback_verdict_of(*image, verdict_of(*image).failure.value()) != nullptr;
  };
  EXPECT_TRUE(falls_back({252, U16{0}, 1}));
  EXPECT_TRUE(falls_back({250, U16{0}}));
  EXPECT_FALSE(falls_back({128}));
}

TEST(TypeInference, AsksOfEachMergedClassWhatIsAskedOfTheMerge) {
  const Pieces either{iload_2, ifeq, U16{5}, aload_1, astore_0, aload_0};
  const ClassBuilder b{49};
  EXPECT_THAT(assumed_by(b, {.descriptor = "(LA;LB;I)LC;", .code = {join(either), areturn}}),
              ElementsAre("A < C", "B < C"));
  EXPECT_THAT(assumed_by(b, {.descriptor = "([LA;[LB;I)LA;", .code = {join(either), iconst_0, aaload, areturn}}),
              ElementsAre("B < A"));
  EXPECT_THAT(verifying(b, {.descriptor = "([I[FI)I", .code = {join(either), iconst_0, iaload, ireturn}}),
              HasSubstr("Bad type"));
  EXPECT_THAT(verifying(b, {.descriptor = "(ILB;I)V", .code = {join(either), return_}}), HasSubstr("Bad local"));
}

TEST(TypeInference, WantsStacksToAgree) {
  const ClassBuilder b{49};
  EXPECT_THAT(verifying(b, {.code = {iconst_0, goto_, U16{-1}}}), HasSubstr("different depths"));
  EXPECT_THAT(verifying(b, {.code = {iconst_0, pop, fconst_0, goto_, U16{-2}}}), HasSubstr("different types"));
}

TEST(TypeInference, KeepsSubroutinesInOrder) {
  const auto with_subroutine = [](const Pieces& body) {
    return verifying(ClassBuilder{48}, {.code = {jsr, U16{4}, return_, astore_0, join(body)}});
  };
  EXPECT_EQ(with_subroutine({ret, 0}), "verified");
  EXPECT_THAT(with_subroutine({ret, 1}), HasSubstr("no return address"));
  EXPECT_THAT(with_subroutine({aload_0, athrow}), HasSubstr("Bad local"));
  EXPECT_THAT(with_subroutine({jsr, U16{-1}, ret, 0}), HasSubstr("calls itself"));
  EXPECT_THAT(verifying(ClassBuilder{48}, {.code = {jsr, U16{5}, ret, 0, astore_0, ret, 0}}),
              HasSubstr("no return address"));
}

TEST(TypeInference, RefusesSubroutinesThatNestWithoutEnd) {
  constexpr int depth = 40;  // each level calls the next twice
  MethodSpec nested{.max_locals = depth + 1, .code = {jsr, U16{4}, return_}};
  for (int level = 0; level < depth; ++level) {
    nested.code.emplace_back(join({astore, level, jsr, U16{8}, jsr, U16{5}, ret, level}));
  }
  nested.code.emplace_back(join({astore, depth, ret, depth}));
  EXPECT_THAT(verifying(ClassBuilder{48}, nested), HasSubstr("too complex"));
}

}  // namespace
}  // namespace insula::vm::test
