#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "graph_reader.h"
#include "jit/opt/ir/validator.h"
#include "jit/opt/target.h"

namespace insula::vm::opt {
namespace {

TEST(Validator, NamesAUseThatItsDefinitionDoesNotDominate) {
  TextGraph broken{R"(
    entry:
      n: int = parameter 0
      branch eq n, 0 -> zero, other
    zero:
      next: int = add n, 1
      return next
    other:
      return next)"};
  EXPECT_NE(find_fault(broken.graph).value_or("").find("does not dominate"), std::string::npos);
}

TEST(Simplify, KeepsTheFirstNullCheckOfEachValue) {
  expect_pass(simplify, R"(
    entry:
      a: ref = parameter 0
      b: ref = parameter 1
      g1: guard ne a, null null_check []
  -   g2: guard ne a, null null_check []
      g3: guard ne b, null null_check []
  -   x: int = load_field .x a @g2
  +   x: int = load_field .x a @g1
      return x)");
}

TEST(Simplify, PinsWhatABranchMakesSafeAndChecksOnTheOtherSide) {
  expect_pass(simplify, R"(
    entry:
      a: ref = parameter 0
      n: int = parameter 1
      branch lt n, 10 -> small, large
    small:
  -   g1: guard lt n, 20 other []
  -   x: int = load_field .x a @g1
  +   x: int = load_field .x a @pin
      return x
    large:
      g2: guard lt n, 20 other []
      return 0)");
}

TEST(Simplify, DecidesTypeTestsByWhatIsKnownOfTheClass) {
  expect_pass(simplify, R"(
    entry:
      p: ref = parameter 0
      a: ref = refine !A p @pin
      k: int = class_of a
  -   is_a: int = is_subtype k, #A
      is_b: int = is_subtype k, #B
  -   is_c: int = is_subtype k, #C
  -   call is_a, is_b, is_c []
  +   call 1, is_b, 0 []
      return)");
}

TEST(Simplify, KeepsALoadFromNullBehindItsCheck) {
  expect_pass(simplify, R"(
    entry:
      g: guard ne null, null null_check []
      a: ref = refine ! null @g
      x: int = load_field .x a
      return x)");
}

TEST(Simplify, NumbersValuesAndDropsTheWayThatIsNeverTaken) {
  expect_pass(simplify, R"(
    entry:
      n: int = parameter 0
      a: int = xor n, 5
  -   b: int = xor 5, n
  -   branch eq a, b -> same, different
  - same:
  -   jump end(a)
  - different:
  -   jump end(7)
  - end(result: int):
  -   return result
  +   return a)");
}

TEST(Simplify, DoesNotTakeASumForGreaterThanItsTerm) {
  expect_pass(simplify, R"(
    entry:
      n: int = parameter 0
      g1: guard ge n, 0 other []
      next: int = add n, 1
      g2: guard gt next, 0 other []
      return next)");
}

// The instructions that replace a division are folded in turn, with a constant for the dividend.
TEST(Simplify, DividesIntsByConstantsExactly) {
  std::mt19937 random{1};
  const auto any_int = [&] { return static_cast<std::int32_t>(random()) >> random() % 32; };
  for (int i = 0; i < 3000; ++i) {
    const std::int64_t divisor = i % 7 == 0 ? 1 << random() % 31 : any_int();
    const std::int64_t dividend = i % 5 == 0 ? INT32_MIN + i % 2 * std::int64_t{UINT32_MAX} : any_int();
    if (divisor == 0) continue;
    TextGraph subject{"entry:\n n: int = parameter 0\n q: int = div n, " + std::to_string(divisor) + "\n return q"};
    simplify(subject.graph);
    subject.node("n").replacement = subject.graph.constant(Type::int_, dividend);
    subject.graph.apply_replacements();
    simplify(subject.graph);
    ASSERT_TRUE(subject.graph.entry().last().input(0)->is_constant(static_cast<std::int32_t>(dividend / divisor)))
        << dividend << " / " << divisor;
  }
}

TEST(RemoveRedundantPhis, KeepsOnlyThoseThatChoose) {
  expect_pass(remove_redundant_phis, R"(
    entry:
      n: int = parameter 0
  -   jump loop(n, 0)
  - loop(same: int, i: int):
  +   jump loop(0)
  + loop(i: int):
  -   next: int = add i, same
  +   next: int = add i, n
      branch lt next, 9 -> again, done
    again:
  -   jump loop(same, next)
  +   jump loop(next)
    done:
      return next)");
}

TEST(RemoveDeadNodes, KeepsEffectsAndWhatStatesName) {
  expect_pass(remove_dead_nodes, R"(
    entry:
      a: ref = parameter 0
  -   unused: int = load_field .x a
  -   garbage: ref = new_instance A []
      named: int = load_field .y a
      seen: int = load_field .flag a
      poll [named]
      return)");
}

TEST(EliminateLoads, ForwardsUntilAStoreMayOverlap) {
  expect_pass(eliminate_loads, R"(
    entry:
      a: ref = parameter 0
      b: ref = parameter 1
      store_field .x a, 1
      store_field .y b, 2
  -   first: int = load_field .x a
  -   store_field .x b, first
  +   store_field .x b, 1
      second: int = load_field .x a
      return second)");
}

TEST(EliminateLoads, RemembersOnlyFinalFieldsAcrossCallsAndVolatileLoads) {
  expect_pass(eliminate_loads, R"(
    entry:
      a: ref = parameter 0
      x1: int = load_field .x a
      id1: int = load_field .id a
      call x1 []
      x2: int = load_field .x a
      flag: int = load_field .flag a
      x3: int = load_field .x a
  -   id2: int = load_field .id a
  -   call x2, x3, id1, id2 []
  +   call x2, x3, id1, id1 []
      return)");
}

TEST(EliminateLoads, JoinsWhatThePathsKnow) {
  expect_pass(eliminate_loads, R"(
    entry:
      a: ref = parameter 0
      x: int = load_field .x a
      branch eq x, 0 -> set, keep
    set:
      store_field .x a, 5
  -   jump end
  +   jump end(5)
    keep:
  -   jump end
  - end:
  -   again: int = load_field .x a
  -   return again
  +   jump end(x)
  + end(t0: int):
  +   return t0)");
}

TEST(ReplaceScalars, LeavesASnapshotOfALockedObjectInEachState) {
  expect_pass(replace_scalars, R"(
    entry:
      n: int = parameter 0
  -   a: ref = new_instance A []
  -   lock a [locks a]
  -   store_field .x a, n
  -   g: guard ge n, 0 other [a locks a]
  +   g: guard ge n, 0 other [a locks a] a={n}
  -   x: int = load_field .x a
  -   unlock a []
  -   return x
  +   return n)");
}

TEST(ReplaceScalars, TurnsAFieldThatALoopWritesIntoAPhi) {
  expect_pass(replace_scalars, R"(
    entry:
  -   a: ref = new_instance A []
  -   jump loop
  - loop:
  -   x: int = load_field .x a
  -   next: int = add x, 1
  -   store_field .x a, next
  +   jump loop(0)
  + loop(t0: int):
  +   next: int = add t0, 1
      branch lt next, 9 -> again, done
    again:
  -   jump loop
  +   jump loop(next)
    done:
      return next)");
}

TEST(ReplaceScalars, RemovesObjectsThatOnlyHoldEachOther) {
  expect_pass(replace_scalars, R"(
    entry:
  -   a: ref = new_instance A []
  -   b: ref = new_instance A [a]
  -   store_field .next a, b
  -   store_field .next b, a
  -   poll [a]
  +   poll [a] a={b} b={a}
      return)");
}

TEST(ReplaceScalars, KeepsWhatEscapesAndWhatThatHolds) {
  expect_pass(replace_scalars, R"(
    entry:
      i: int = parameter 0
      inner: ref = new_instance A []
      outer: ref = new_instance A []
      store_field .next outer, inner
      call outer []
      array: ref = new_array #[I, 4 []
      element: int = load_element int array, i
      return element)");
}

TEST(HoistInvariants, MovesAGuardWithWhatItAnchorsButNoLoadThatTheLoopChanges) {
  expect_pass(hoist_invariants, R"(
    entry:
      a: ref = parameter 0
  +   g: guard ne a, null loop_guess [a, 0]
  +   x: int = load_field .x a @g
      jump loop(0) [a, 0]
    loop(i: int):
  -   g: guard ne a, null null_check [a, i]
  -   x: int = load_field .x a @g
      y: int = load_field .y a @g
      pinned: int = load_field .id a @pin
      store_field .y a, i
      next: int = add i, x
      branch lt next, y -> again, done
    again:
      jump loop(next)
    done:
      return pinned)");
}

TEST(HoistInvariants, ChecksAPinnedElementAnewIfItsArrayIsCertain) {
  expect_pass(hoist_invariants, R"(
    entry:
      p: ref = parameter 0
      k: int = parameter 1
      a: ref = refine ![I p @pin
  +   t0: int = length a
  +   t1: guard below k, t0 loop_guess [0]
  +   e: int = load_element int a, k @t1
      jump loop(0) [0]
    loop(i: int):
  -   e: int = load_element int a, k @pin
      f: int = load_element int p, k @pin
      next: int = add i, e
      branch lt next, f -> again, done
    again:
      jump loop(next)
    done:
      return next)");
}

TEST(HoistInvariants, MakesNoGuessWithoutTheLoopsState) {
  expect_pass(hoist_invariants, R"(
    entry:
      a: ref = parameter 0
      jump loop
    loop:
      g: guard ne a, null null_check [a]
      x: int = load_field .x a @g
      branch eq x, 0 -> again, done
    again:
      jump loop
    done:
      return)");
}

TEST(RemoveRangeChecks, TrustsACounterButNotItsNeighbour) {
  expect_pass(remove_range_checks, R"(
    entry:
      a: ref = parameter 0
      n: int = length a
      jump loop(0)
    loop(i: int):
      branch lt i, n -> body, done
    body:
  -   g1: guard below i, n range_check []
  -   e: int = load_element int a, i @g1
  +   e: int = load_element int a, i @pin
      next: int = add i, 1
      g2: guard below next, n range_check []
      jump loop(next)
    done:
      return)");
}

TEST(RemoveRangeChecks, TrustsACounterThatFallsFromTheEnd) {
  expect_pass(remove_range_checks, R"(
    entry:
      a: ref = parameter 0
      n: int = length a
      last: int = add n, -1
      jump loop(last)
    loop(i: int):
      branch ge i, 0 -> body, done
    body:
  -   g: guard below i, n range_check []
      next: int = add i, -1
      jump loop(next)
    done:
      return)");
}

TEST(RemoveRangeChecks, DoesNotTrustACounterThatCanWrapAround) {
  expect_pass(remove_range_checks, R"(
    entry:
      a: ref = parameter 0
      n: int = length a
      jump loop(0)
    loop(i: int):
      branch lt i, n -> body, done
    body:
      g: guard below i, n range_check []
      next: int = add i, 1000
      jump loop(next)
    done:
      return)");
}

TEST(RemoveRangeChecks, TrustsAMaskOnlyIfTheArrayIsNotEmpty) {
  expect_pass(remove_range_checks, R"(
    entry:
      a: ref = parameter 0
      hash: int = parameter 1
      n: int = length a
      mask: int = add n, -1
      i: int = and mask, hash
      branch gt n, 0 -> full, empty
    full:
  -   g1: guard below i, n range_check []
      return
    empty:
      g2: guard below i, n range_check []
      return)");
}

TEST(HoistBounds, ChecksTheFirstAndTheLastIndexBeforeTheLoop) {
  expect_pass(hoist_bounds, R"(
    entry:
      a: ref = parameter 0
      end: int = parameter 1
      n: int = length a
  +   t0: long = convert end
  +   t1: long = add t0, -1L
  +   t2: long = add t0, 1L
  +   t3: long = convert n
  +   t4: guard lt t2, t3 range_guess [a]
      jump loop(0) [a]
    loop(i: int): ; 100
      branch lt i, end -> body, done
    body:
      ahead: int = add i, 2
  -   g: guard below ahead, n range_check []
  -   e: int = load_element int a, ahead @g
  +   e: int = load_element int a, ahead @pin
      next: int = add i, 1
      jump loop(next)
    done:
      return)");
}

TEST(HoistBounds, KeepsTheExitTestThatHasNeverEndedTheLoop) {
  expect_pass(hoist_bounds, R"(
    entry:
      n: int = parameter 0
  +   t0: long = convert n
  +   t1: guard gt t0, 49L range_guess [n]
      jump loop(0) [n]
    loop(i: int): ; 100
      exit: guard lt i, 50 unreached []
  -   g: guard below i, n range_check []
      next: int = add i, 1
      jump loop(next))");
}

TEST(HoistBounds, LeavesACheckThatComesBeforeTheExitTestOrThatSomeRoundsSkip) {
  expect_pass(hoist_bounds, R"(
    entry:
      n: int = parameter 0
      end: int = parameter 1
      jump loop(0) [n]
    loop(i: int): ; 100
      early: guard below i, n range_check []
      branch lt i, end -> body, done
    body:
      branch eq i, 7 -> seldom, usual
    seldom:
      skipped: guard below i, n range_check []
      jump latch
    usual:
      jump latch
    latch:
      next: int = add i, 1
      jump loop(next)
    done:
      return)");
}

TEST(ConvertToSelects, ReplacesAnEvenChoice) {
  expect_pass(convert_to_selects, R"(
    entry:
      a: int = parameter 0
  -   branch lt a, 0 -> negative, other
  - negative:
      opposite: int = neg a
  -   jump end(opposite)
  - other:
  -   jump end(a)
  - end(size: int):
  -   return size
  +   t0: int = select lt a, 0, opposite, a
  +   return t0)");
}

TEST(ConvertToSelects, KeepsAPredictableBranch) {
  expect_pass(convert_to_selects, R"(
    entry:
      a: int = parameter 0
      branch ge a, 0 -> usual, rare
    usual:
      jump end(a)
    rare: ; 0.01
      jump end(0)
    end(clamped: int):
      return clamped)");
}

// The kernel of a loop with that body, or "none".
std::string kernel_of(std::string_view body) {
  TextGraph loop{fmt::format(R"(
    entry:
      a: ref = parameter 0
      b: ref = parameter 1
      n: int = parameter 2
      jump loop(0)
    loop(i: int): ; 100
      poll [i]
      branch lt i, n -> body, done
    body:
      {}
      next: int = add i, 1
      jump loop(next)
    done:
      return)",
                             body)};
  vectorize_loops(loop.graph);
  EXPECT_EQ(find_fault(loop.graph), std::nullopt);
  const std::string text = loop.text();
  const std::size_t start = text.find("lanewise ");
  return start == std::string::npos ? "none" : text.substr(start, text.find('}', start) + 1 - start);
}

TEST(VectorizeLoops, TakesTheNarrowestLanesThatGiveTheSameResults) {
  if (!cpu_features().has_vectors) GTEST_SKIP() << "needs AVX2";
  EXPECT_EQ(kernel_of("e: int = load_element byte a, i\n x: int = xor e, n\n store_element byte b, i, x"),
            "lanewise 32x{load_element, xor, store_element}");
  EXPECT_EQ(kernel_of("e: int = load_element byte a, i\n x: int = shr e, 1\n store_element byte b, i, x"),
            "lanewise 8x{load_element, shr, store_element}");
}

TEST(VectorizeLoops, LeavesALoopWhoseRoundsCannotBeCountedOrReordered) {
  EXPECT_EQ(kernel_of("e: int = load_element int a, i\n g: guard ne e, 0 other []\n store_element int b, i, e"),
            "none");
  EXPECT_EQ(kernel_of("e: int = load_element int a, i\n store_element int b, e, n"), "none");
  EXPECT_EQ(kernel_of("store_element int b, i, n\n call []"), "none");
}

TEST(RemoveBarriers, SparesANewInstanceUntilACall) {
  expect_pass(remove_barriers, R"(
    entry:
      old: ref = parameter 0
      a: ref = new_instance A []
  -   store_field .next a, old
  +   store_field .next a, old unmarked initializing
      poll []
  -   store_field .next a, old
  +   store_field .next a, old unmarked
      store_field .next old, a
  -   store_field .next old, null
  +   store_field .next old, null unmarked
      call []
      store_field .next a, a
      return)");
}

}  // namespace
}  // namespace insula::vm::opt
