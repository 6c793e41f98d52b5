#include <gmock/gmock.h>

#include "heap/memory/regions.h"
#include "toy_world.h"

namespace insula::vm {
namespace {

using Layout = Shape::Layout;
using Collection = EitherScope;
INSTANTIATE_TEST_SUITE_P(, Collection, testing::Values(Scope::young, Scope::full), scope_name);

TEST_P(Collection, KeepsWhatIsReachableAndNothingElse) {
  const Root dead = world.weak_root(world.node(0));
  const Root first = world.root(world.node(1));
  const Root second = world.weak_root(world.node(2));
  store(first.get(), toy::left, second.get());
  store(second.get(), toy::right, first.get());
  store(dead.get(), toy::left, dead.get());
  const Object* before = first.get();

  collect();
  EXPECT_NE(first.get(), before);
  EXPECT_EQ(dead.get(), nullptr);
  EXPECT_EQ(load(first.get(), toy::left), second.get());
  EXPECT_EQ(load(second.get(), toy::right), first.get());
  EXPECT_EQ(value_of(second.get()), 2);
  EXPECT_EQ(world.system.heap_bytes, 2 * toy::size);
}

TEST_P(Collection, KeepsLockAndHashBits) {
  for (const Mark::State state : {Mark::State::unlocked, Mark::State::thin, Mark::State::inflated}) {
    world.node(0);
    const Root object = world.root(world.node(1));
    object->mark() = Mark{}.with(state, Mark::max_payload - 5);
    collect();
    EXPECT_EQ(object->mark().load().state(), state);
    EXPECT_EQ(object->mark().load().payload(), Mark::max_payload - 5);
  }
}

TEST_P(Collection, FollowsAListLongerThanAnyCallStack) {
  const Root head = world.root(nullptr);
  for (int i = 0; i < 90'000; ++i) {
    Object* node = world.node(i);
    store(node, toy::right, head.get());
    head.set(node);
  }
  collect();
  EXPECT_EQ(world.system.heap_bytes, 90'000 * toy::size);
}

TEST_P(Collection, LeavesAPinnedObjectInPlaceUntilItsLastPinGoes) {
  const Root garbage = world.weak_root(world.node(0));
  const Root pinned = world.root(world.node(1));
  world.enter(world.shop);
  world.node(0);
  store(pinned.get(), toy::left, world.node(2));
  Object* const before = pinned.get();
  world.heap.pin(before);
  world.heap.pin(before);
  world.heap.unpin(before);

  collect();
  collect();
  EXPECT_EQ(pinned.get(), before);
  EXPECT_EQ(garbage.get(), nullptr);
  EXPECT_EQ(value_of(load(before, toy::left)), 2);

  world.heap.unpin(before);
  world.collect(Scope::full);
  EXPECT_NE(pinned.get(), before);
}

TEST_P(Collection, ScansAHumongousArrayWithoutMovingIt) {
  const Root array = world.root(world.array(100'000));
  const Root dead = world.weak_root(world.array(100'000));
  const Object* before = array.get();
  for (int round = 0; round < 3; ++round) {
    world.node(0);
    store(array.get(), element(99'999), world.node(round));
    collect();
    EXPECT_EQ(value_of(load(array.get(), element(99'999))), round);
  }
  EXPECT_EQ(array.get(), before);
  EXPECT_EQ(dead.get(), nullptr);
}

TEST_P(Collection, KeepsEachObjectWithItsTenant) {
  world.enter(world.shop);
  const Root cart = world.root(world.node(1));
  world.enter(world.blog);
  world.bytes(5000);
  store(cart.get(), toy::left, world.bytes(984));
  for (unsigned age = 0; age <= Mark::max_age + 1; ++age) collect();

  EXPECT_EQ(&world.heap.owner_of(cart.get()), &world.shop);
  EXPECT_EQ(&world.heap.owner_of(load(cart.get(), toy::left)), &world.blog);
  EXPECT_EQ(world.shop.heap_bytes, toy::size);
  EXPECT_EQ(world.blog.heap_bytes, 1000U);
  EXPECT_EQ(world.blog.allocated_bytes, 6016U);
}

TEST_P(Collection, PassesADisownedTenantsObjectsToTheSystem) {
  auto guest = std::make_unique<Tenant>(TenantId{9}, "guest");
  world.enter(*guest);
  const Root old = world.root(world.node(1));
  collect();
  const Root young = world.root(world.bytes(200'000 - 16));
  world.enter(world.system);
  world.heap.disown(*guest);
  guest.reset();
  EXPECT_EQ(world.system.heap_bytes, toy::size + 200'000);

  collect();
  EXPECT_EQ(&world.heap.owner_of(old.get()), &world.system);
  EXPECT_EQ(&world.heap.owner_of(young.get()), &world.system);
}

TEST_P(Collection, KeepsAndUpdatesTheRootsOfALiveArena) {
  Ref& slot = world.boot.make<Ref>();
  world.node(0);
  world.boot.keep(slot, world.node(7));
  for (unsigned age = 0; age <= Mark::max_age + 2; ++age) collect();
  EXPECT_EQ(value_of(decode(slot)), 7);
}

TEST(YoungCollection, PromotesAtTheTenuringThreshold) {
  ToyWorld world{{.maximum_size = 64 * MiB, .max_tenuring_threshold = 3}};
  const Root object = world.root(world.node(1));
  for (unsigned age = 1; age <= 3; ++age) {
    world.collect(Scope::young);
    EXPECT_EQ(object->mark().load().age(), age);
    EXPECT_EQ(world.used("Tenured Gen"), 0);
  }
  world.collect(Scope::young);
  EXPECT_EQ(world.used("Tenured Gen"), toy::size);
}

TEST(YoungCollection, PromotesWhatOverflowsTheSurvivorSpaceAndThenPromotesEarly) {
  ToyWorld world;
  for (int i = 0; i < 200; ++i) world.root(world.bytes(10'000));
  world.collect(Scope::young);
  EXPECT_GT(world.used("Survivor Space"), 0);
  EXPECT_GT(world.used("Tenured Gen"), 1'000'000);
  world.collect(Scope::young);
  EXPECT_EQ(world.used("Survivor Space"), 0);
}

TEST(YoungCollection, KeepsACardDirtyOnlyWhileItLeadsToAYoungObject) {
  ToyWorld world{{.maximum_size = 64 * MiB, .max_tenuring_threshold = 2}};
  const Root old = world.root(world.array(10'000));
  world.collect(Scope::full);
  store(old.get(), element(9000), world.node(5));
  for (const Card expected : {Card::dirty, Card::dirty, Card::clean}) {
    world.collect(Scope::young);
    EXPECT_EQ(*card_of(&old->at<Ref>(element(9000))), expected);
    EXPECT_EQ(value_of(load(old.get(), element(9000))), 5);
  }
}

class Unloading : public testing::Test {
 protected:
  bool survives(Scope scope = Scope::full) {
    world.collect(scope);
    return world.shop.arenas == 1;
  }

  Object* make_holder() {
    Object* holder = world.make(world.shape(Layout::arena_holder));
    holder->at<Arena*>(toy::timestamp) = &arena;
    return holder;
  }

  ToyWorld world;
  Arena& arena = world.metaspace.create_arena(world.shop);
};

TEST_F(Unloading, AnInstanceKeepsItsArenaAndTheArenaItsObjects) {
  const Root instance = world.root(world.make(ToyWorld::define(Layout::instance, arena)));
  const Root kept = world.weak_root(world.node(1));
  arena.keep(kept.get());
  EXPECT_TRUE(survives());
  EXPECT_NE(kept.get(), nullptr);
  instance.drop();
  EXPECT_FALSE(survives());
  EXPECT_EQ(kept.get(), nullptr);
}

TEST_F(Unloading, AnArenaAndItsHolderDieTogetherButOnlyInAFullCollection) {
  const Root holder = world.root(make_holder());
  arena.keep(holder.get());
  EXPECT_TRUE(survives());
  holder.drop();
  EXPECT_TRUE(survives(Scope::young));
  EXPECT_FALSE(survives());
  EXPECT_EQ(world.system.heap_bytes, 0U);
}

TEST_F(Unloading, AFinalizableObjectKeepsItsArena) {
  world.reference(Layout::final_reference, make_holder());
  EXPECT_TRUE(survives());
}

TEST_F(Unloading, TheRuntimeHearsOfADeadArenaBeforeItGoes) {
  int calls = 0;
  world.on_dead_arenas = [&] {
    ++calls;
    EXPECT_EQ(world.shop.arenas, 1U);
    EXPECT_FALSE(arena.is_marked());
    EXPECT_TRUE(world.boot.is_marked());
  };
  EXPECT_FALSE(survives());
  EXPECT_EQ(calls, 1);
}

TEST_F(Unloading, ADeadInstanceInAPinnedRegionIsNeverReadAgain) {
  Object* const dead = world.make(ToyWorld::define(Layout::instance, arena));
  const Root pinned = world.root(world.node(1));
  store(dead, toy::left, world.node(2));
  world.heap.pin(pinned.get());
  EXPECT_FALSE(survives());
  store(pinned.get(), toy::left, world.node(3));
  world.collect(Scope::young);
  EXPECT_EQ(value_of(load(pinned.get(), toy::left)), 3);
}

TEST(Verifier, NamesAMissingBarrierAndADanglingReference) {
  ToyWorld world;
  const Root old = world.root(world.node(1));
  world.collect(Scope::full);
  Object* const young = world.node(2);
  world.verify();
  old->at<Ref>(toy::left) = encode(young);
  EXPECT_THAT(world.heap.verify(world), testing::HasSubstr("clean card"));
  store(old.get(), toy::left, &young->at<Object>(8));
  EXPECT_THAT(world.heap.verify(world), testing::HasSubstr("leads to no object"));
}

}  // namespace
}  // namespace insula::vm
