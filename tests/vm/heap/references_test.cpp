#include <gmock/gmock.h>

#include "toy_world.h"

namespace insula::vm {
namespace {

using testing::IsEmpty;
using testing::UnorderedElementsAre;
using Layout = Shape::Layout;
using ReferenceProcessing = EitherScope;
INSTANTIATE_TEST_SUITE_P(, ReferenceProcessing, testing::Values(Scope::young, Scope::full), scope_name);

Object* referent(const Root& reference) { return load(reference.get(), toy::referent); }

TEST_P(ReferenceProcessing, AReferenceFollowsAStronglyHeldReferent) {
  for (const Layout layout :
       {Layout::soft_reference, Layout::weak_reference, Layout::final_reference, Layout::phantom_reference}) {
    world.node(0);
    const Root reference = world.reference(layout, world.node(1));
    const Root strong = world.root(referent(reference));
    collect();
    EXPECT_EQ(referent(reference), strong.get());
    EXPECT_FALSE(world.heap.has_pending_references());
  }
}

TEST_P(ReferenceProcessing, WeakAndPhantomAreClearedAndPendOnce) {
  const Root weak = world.reference(Layout::weak_reference, world.node(1));
  const Root phantom = world.reference(Layout::phantom_reference, referent(weak));
  world.reference(Layout::weak_reference, referent(weak)).drop();
  collect();
  EXPECT_EQ(referent(weak), nullptr);
  EXPECT_EQ(referent(phantom), nullptr);
  EXPECT_THAT(world.take_pending(), UnorderedElementsAre(weak.get(), phantom.get()));
  collect();
  EXPECT_THAT(world.take_pending(), IsEmpty());
}

TEST_P(ReferenceProcessing, ThePendingListKeepsItsReferencesAcrossCollections) {
  for (int i = 0; i < 3; ++i) {
    const Root weak = world.reference(Layout::weak_reference, world.node(i));
    collect();
    weak.drop();
  }
  collect();
  EXPECT_EQ(world.take_pending().size(), 3U);
}

TEST_P(ReferenceProcessing, FinalizationComesAfterWeakAndBeforePhantom) {
  const Root final = world.reference(Layout::final_reference, world.node(1));
  store(referent(final), toy::left, world.node(2));
  const Root weak = world.reference(Layout::weak_reference, load(referent(final), toy::left));
  const Root phantom = world.reference(Layout::phantom_reference, referent(final));
  const Root table_entry = world.weak_root(referent(final));
  collect();
  EXPECT_THAT(world.take_pending(), UnorderedElementsAre(weak.get(), final.get()));
  EXPECT_EQ(load(final.get(), toy::next), final.get());

  collect();
  EXPECT_THAT(world.take_pending(), IsEmpty());
  EXPECT_EQ(value_of(load(referent(final), toy::left)), 2);
  EXPECT_EQ(referent(phantom), referent(final));
  EXPECT_EQ(table_entry.get(), referent(final));

  store(final.get(), toy::referent, nullptr);
  collect();
  EXPECT_THAT(world.take_pending(), UnorderedElementsAre(phantom.get()));
}

TEST_P(ReferenceProcessing, ObjectsThatDieTogetherAreFinalizedTogether) {
  const Root first = world.reference(Layout::final_reference, world.node(1));
  const Root second = world.reference(Layout::final_reference, world.node(2));
  store(referent(first), toy::left, referent(second));
  store(referent(second), toy::left, referent(first));
  collect();
  EXPECT_THAT(world.take_pending(), UnorderedElementsAre(first.get(), second.get()));
}

TEST_P(ReferenceProcessing, AWeakReferenceInsideAFinalizableObjectDoesNotDangle) {
  const Root weak = world.reference(Layout::weak_reference, world.node(1));
  const Root final = world.reference(Layout::final_reference, weak.get());
  weak.drop();
  collect();
  EXPECT_EQ(load(referent(final), toy::referent), nullptr);
}

TEST_P(ReferenceProcessing, ASoftReferenceHoldsItsReferentUntilItHasLongNotBeenRead) {
  const Root soft = world.reference(Layout::soft_reference, world.node(1));
  const Root weak = world.reference(Layout::weak_reference, referent(soft));
  collect();
  ASSERT_NE(referent(weak), nullptr);
  soft->at<std::int64_t>(toy::timestamp) -= 3'600'000;
  collect();
  EXPECT_THAT(world.take_pending(), UnorderedElementsAre(soft.get(), weak.get()));
}

TEST(OldReference, FollowsAndThenLosesAYoungReferent) {
  ToyWorld world;
  const Root weak = world.reference(Layout::weak_reference, nullptr);
  world.collect(Scope::full);
  const Root strong = world.root(world.node(1));
  store(weak.get(), toy::referent, strong.get());
  world.collect(Scope::young);
  world.collect(Scope::young);
  EXPECT_EQ(referent(weak), strong.get());
  strong.drop();
  world.collect(Scope::young);
  EXPECT_THAT(world.take_pending(), UnorderedElementsAre(weak.get()));
}

TEST(Cutting, SoftReferencesGoBeforeTheHeapRunsOut) {
  ToyWorld world{{.maximum_size = 8 * MiB}};
  for (int i = 0; i < 200; ++i) {
    Object* entry = world.bytes(200'000);
    ASSERT_NE(entry, nullptr);
    world.reference(Layout::soft_reference, entry);
  }
  world.verify();
}

TEST(Cutting, ForARetiredTenantSparesTheOthersSoftReferences) {
  ToyWorld world;
  Arena& arena = world.metaspace.create_arena(world.shop);
  const Root unrelated = world.reference(Layout::soft_reference, world.node(1));
  const Root to_instance =
      world.reference(Layout::soft_reference, world.make(ToyWorld::define(Layout::instance, arena)));
  const Root to_mirror = world.reference(Layout::soft_reference, world.make(world.shape(Layout::arena_holder)));
  referent(to_mirror)->at<Arena*>(toy::timestamp) = &arena;
  Object* const of_system = world.node(2);
  world.enter(world.shop);
  const Root in_region = world.reference(Layout::soft_reference, of_system);
  Object* const of_shop = world.node(3);
  world.enter(world.system);
  const Root to_region = world.reference(Layout::soft_reference, of_shop);

  world.collect(Scope::full, Cut::for_retired);
  EXPECT_THAT(world.take_pending(), IsEmpty());
  world.shop.retired = true;
  world.collect(Scope::full, Cut::for_retired);
  EXPECT_THAT(world.take_pending(),
              UnorderedElementsAre(to_instance.get(), to_mirror.get(), in_region.get(), to_region.get()));
  EXPECT_EQ(world.shop.arenas, 0U);
  world.collect(Scope::full, Cut::all);
  EXPECT_THAT(world.take_pending(), UnorderedElementsAre(unrelated.get()));
}

TEST(Cutting, ACacheFieldIsStrongUnlessCut) {
  ToyWorld world;
  const Root holder = world.root(world.make(world.shape(Layout::cache_holder)));
  store(holder.get(), toy::left, world.node(1));
  store(holder.get(), toy::right, world.node(2));
  world.collect(Scope::young);
  world.collect(Scope::full);
  EXPECT_EQ(value_of(load(holder.get(), toy::right)), 2);
  world.collect(Scope::full, Cut::for_retired);
  EXPECT_EQ(load(holder.get(), toy::right), nullptr);
  EXPECT_EQ(value_of(load(holder.get(), toy::left)), 1);
}

}  // namespace
}  // namespace insula::vm
