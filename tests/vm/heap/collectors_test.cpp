// What holds under every collector, and what is particular to the concurrent ones.
#include <gmock/gmock.h>

#include "heap/memory/regions.h"
#include "toy_world.h"

namespace insula::vm {
namespace {

using Layout = Shape::Layout;

// An array of `count` old byte arrays, each of `size` bytes in all and filled with its index.
Root make_old_pieces(ToyWorld& world, int count, std::size_t size) {
  const Root pieces = world.root(world.array(count));
  for (int i = 0; i < count; ++i) {
    Object* piece = world.bytes(size - Object::elements_offset);
    std::memset(piece->elements<char>().data(), i, piece->length());
    store(pieces.get(), element(i), piece);
  }
  world.mark();
  return pieces;
}

void keep_every(int period, const Root& pieces) {
  for (int i = 0; i < pieces->length(); ++i) {
    if (i % period != 0) store(pieces.get(), element(i), nullptr);
  }
}

void expect_intact(const Root& pieces) {
  for (int i = 0; i < pieces->length(); ++i) {
    Object* piece = load(pieces.get(), element(i));
    if (piece == nullptr) continue;
    ASSERT_EQ(piece->elements<char>().front(), static_cast<char>(i));
    ASSERT_EQ(piece->elements<char>().back(), static_cast<char>(i));
  }
}

std::size_t committed_bytes(ToyWorld& world) { return world.heap.statistics().total.committed; }

using AnyCollector = EachCollector;
INSTANTIATE_TEST_SUITE_P(, AnyCollector, every_collector(), collector_name);

TEST_P(AnyCollector, SaysPromptlyThatTheHeapIsFull) {
  ToyWorld world{options({.maximum_size = 32 * MiB})};
  const Root kept = world.root(world.array(40'000));
  std::size_t count = 0;
  while (Object* piece = world.bytes(1000)) {
    store(kept.get(), element(count++), piece);
    if (count % 100 == 0) world.do_chore();
  }
  EXPECT_GT(count * 1000, 30 * MiB);
  EXPECT_LT(world.heap.collection_count(), 40U);
}

TEST_P(AnyCollector, LeavesInPlaceWhatItHasNoRoomToCopy) {
  ToyWorld world{options({.initial_size = 32 * MiB, .maximum_size = 32 * MiB, .young_size = 30 * MiB})};
  for (int i = 0; i < 20; ++i) {  // teaches it that nothing survives
    while (world.heap.collection_count() == static_cast<std::uint64_t>(i)) world.bytes(60'000);
  }
  const Root head = world.root(nullptr);
  std::vector<Object*> places;
  for (int i = 0; i < 11'000; ++i) {
    const Root payload = world.root(world.bytes(2000));
    Object* node = world.node(i);
    store(node, toy::left, payload.get());
    store(node, toy::right, head.get());
    payload.drop();
    head.set(places.emplace_back(node));
  }
  const std::uint64_t before = world.system.heap_bytes;
  world.collect(Scope::young);

  EXPECT_EQ(world.collections(Scope::full), 0U);
  EXPECT_GT(world.system.heap_bytes, before - MiB);
  int left = 11'000;
  int in_place = 0;
  for (Object* node = head.get(); node != nullptr; node = load(node, toy::right)) {
    ASSERT_EQ(value_of(node), --left);
    in_place += node == places[left] ? 1 : 0;
  }
  EXPECT_EQ(left, 0);
  EXPECT_THAT(in_place, testing::AllOf(testing::Gt(1000), testing::Lt(10'000)));
}

TEST(YoungCollection, GivesWayToAFullOneIfPromotionIsBoundToFail) {
  ToyWorld world{{.initial_size = 32 * MiB, .maximum_size = 32 * MiB, .young_size = 30 * MiB}};
  const Root kept = world.root(world.array(1000));
  for (int i = 0; world.heap.collection_count() < 8; ++i) {
    Object* piece = world.bytes(60'000);
    store(kept.get(), element(i % 350), piece);
  }
  EXPECT_GT(world.collections(Scope::full), 0U);
}

TEST_P(AnyCollector, FreesAHumongousArrayAtTheFirstPauseAfterItsDeath) {
  ToyWorld world{options()};
  const Root holder = world.root(world.node(1));
  world.collect(Scope::full);
  const Root array = world.weak_root(world.bytes(3 * MiB));
  store(holder.get(), toy::left, array.get());
  for (unsigned i = 0; i <= Mark::max_age + 1; ++i) world.collect(Scope::young);
  EXPECT_NE(array.get(), nullptr);
  store(holder.get(), toy::left, nullptr);
  world.collect(Scope::young);
  EXPECT_EQ(array.get(), nullptr);
  EXPECT_EQ(world.system.heap_bytes, toy::size);
}

TEST_P(AnyCollector, PromotesAHumongousArrayThatManyPointAt) {
  ToyWorld world{options()};
  const Root holders = world.root(world.array(1000));
  Object* const array = world.bytes(MiB);
  for (int i = 0; i < 1000; ++i) store(holders.get(), element(i), array);
  world.collect(Scope::full);
  Object* const young = world.bytes(MiB);
  for (int i = 0; i < 1000; ++i) store(holders.get(), element(i), young);
  for (int i = 0; i < 2; ++i) world.collect(Scope::young);
  EXPECT_EQ(*card_of(&holders->at<Ref>(element(500))), Card::clean);
}

TEST_P(AnyCollector, GivesMemoryBackWhenIdle) {
  ToyWorld world{options({.maximum_size = 256 * MiB, .young_size = 8 * MiB})};
  const Root pieces = make_old_pieces(world, 40'000, 1024);
  keep_every(16, pieces);
  EXPECT_GT(committed_bytes(world), 40 * MiB);
  for (int i = 0; i < 2; ++i) world.heap.check_for_idleness();
  world.do_chores();
  EXPECT_LT(committed_bytes(world), 14 * MiB);
  expect_intact(pieces);

  world.heap.check_for_idleness();
  EXPECT_EQ(world.heap.next_chore(), Chore::none);
}

TEST_P(AnyCollector, MeasuresEachTenantsLiveBytes) {
  ToyWorld world{options()};
  world.enter(world.shop);
  const Root dropped = world.root(world.node(1));
  world.root(world.bytes(984));
  world.mark();
  world.enter(world.blog);
  Object* const young = world.bytes(200'000 - 16);
  store(dropped.get(), toy::left, young);
  world.root(world.node(2));
  dropped.drop();
  world.mark();
  EXPECT_EQ(world.shop.live_bytes, 1000U);
  EXPECT_EQ(world.shop.heap_bytes, 1000U);
  EXPECT_EQ(world.blog.live_bytes, toy::size);
  EXPECT_EQ(world.blog.allocated_bytes, 200'000 + toy::size);
}

TEST_P(AnyCollector, ClearsTheSoftReferencesOfATenantThatShedsCaches) {
  ToyWorld world{options()};
  const Root system_cache = world.reference(Layout::soft_reference, world.node(1));
  world.enter(world.shop);
  const Root shop_cache = world.reference(Layout::soft_reference, world.node(2));
  world.mark();
  EXPECT_NE(load(shop_cache.get(), toy::referent), nullptr);
  world.shop.sheds_caches = true;
  world.mark();
  EXPECT_EQ(load(shop_cache.get(), toy::referent), nullptr);
  EXPECT_NE(load(system_cache.get(), toy::referent), nullptr);
}

class Marking : public EachCollector {
 protected:
  void TearDown() override { EXPECT_EQ(world.collections(Scope::full), expected_full); }

  // Leaves every object white but those that roots point at.
  MarkingTicket begin(Cut cut = Cut::by_age) {
    const MarkingTicket ticket = world.heap.request_marking(cut, "test");
    world.do_chore();
    EXPECT_TRUE(is_marking());
    return ticket;
  }

  ToyWorld world{options()};
  std::uint64_t expected_full = 0;
};
INSTANTIATE_TEST_SUITE_P(, Marking, testing::Values(CollectorKind::cms, CollectorKind::g1), collector_name);

TEST_P(Marking, KeepsWhatIsMovedIntoANewObject) {
  const Root holder = world.root(world.node(1));
  const Root moved = world.weak_root(world.node(2));
  store(holder.get(), toy::left, moved.get());
  begin();
  const Root fresh = world.root(world.node(3));
  store(fresh.get(), toy::left, moved.get());
  store(holder.get(), toy::left, nullptr);
  world.do_chores();
  EXPECT_NE(moved.get(), nullptr);
}

TEST_P(Marking, KeepsWhatIsPromotedMeanwhile) {
  begin();
  world.root(world.node(3));
  for (unsigned age = 0; age <= Mark::max_age; ++age) world.collect(Scope::young);
  world.do_chores();
  EXPECT_EQ(world.system.heap_bytes, toy::size);
  EXPECT_EQ(world.system.live_bytes, 0U);
}

TEST_P(Marking, ClearsAReferenceUnlessItIsReadMeanwhile) {
  const std::array referents{world.root(world.node(1)), world.root(world.node(2))};
  const Root read = world.reference(Layout::weak_reference, referents[0].get());
  const Root unread = world.reference(Layout::weak_reference, referents[1].get());
  world.mark();
  for (const Root& referent : referents) referent.drop();
  begin();
  const Root fresh = world.root(world.node(3));
  store(fresh.get(), toy::left, decode(load_reference(read.get(), toy::referent)));
  world.do_chores();
  EXPECT_EQ(value_of(load(read.get(), toy::referent)), 1);
  EXPECT_EQ(load(unread.get(), toy::referent), nullptr);
  EXPECT_THAT(world.take_pending(), testing::ElementsAre(unread.get()));
}

TEST_P(Marking, UnloadsAnArenaOnceItsFinalizerHasRun) {
  const Root instance =
      world.root(world.make(ToyWorld::define(Layout::instance, world.metaspace.create_arena(world.shop))));
  const Root finalizer = world.reference(Layout::final_reference, instance.get());
  world.mark();
  instance.drop();
  world.mark();
  EXPECT_EQ(world.shop.arenas, 1U);
  EXPECT_THAT(world.take_pending(), testing::ElementsAre(finalizer.get()));
  finalizer.drop();
  world.mark();
  EXPECT_EQ(world.shop.arenas, 0U);
}

TEST_P(Marking, DoesNotServeARequestThatCameAfterItBegan) {
  const MarkingTicket first = begin();
  const MarkingTicket second = world.heap.request_marking(Cut::by_age, "test");
  while (!world.heap.has_marked(first)) world.do_chore();
  EXPECT_FALSE(world.heap.has_marked(second));
  world.do_chores();
  EXPECT_TRUE(world.heap.has_marked(second));
}

TEST_P(Marking, LeavesItsOrderToAFullCollectionThatComesFirst) {
  const Root cache = world.reference(Layout::soft_reference, world.node(1));
  const MarkingTicket ticket = begin(Cut::all);
  world.collect(Scope::full);
  expected_full = 1;
  EXPECT_FALSE(is_marking());
  EXPECT_TRUE(world.heap.has_marked(ticket));
  EXPECT_EQ(load(cache.get(), toy::referent), nullptr);
}

TEST_P(Marking, NeedsNoFullCollectionUnderSteadyChurn) {
  const Root pieces = make_old_pieces(world, 24'000, 1024);
  for (std::size_t i = 0; i < 150'000; ++i) {
    Object* piece = world.bytes(1024 - Object::elements_offset);
    store(pieces.get(), element(i * i % 23'993), piece);
    if (i % 8 == 0) world.do_chore();
  }
  world.verify();
  EXPECT_GT(world.heap.statistics().concurrent_time.count(), 0);
}

TEST_P(Marking, IsFinishedByYoungPausesIfNobodyDoesTheChores) {
  const Root pieces = make_old_pieces(world, 16'000, 1024);
  for (std::size_t i = 0; i < 100'000; ++i) {
    Object* piece = world.bytes(1024 - Object::elements_offset);
    store(pieces.get(), element(i * i % 15'991), piece);
  }
  world.verify();
}

TEST(InitiatingOccupancy, StartsAMarking) {
  ToyWorld world{
      {.collector = CollectorKind::g1, .maximum_size = 100 * MiB, .young_size = 5 * MiB, .initiating_occupancy = 40}};
  const Root kept = world.root(world.array(2000));
  for (int i = 0; !is_marking(); ++i) {
    Object* piece = world.bytes(50'000);
    store(kept.get(), element(i), piece);
  }
  EXPECT_NEAR(world.system.heap_bytes, 42 * MiB, 3 * MiB);
}

TEST(G1, MixedCollectionsEmptyTheEmptiestRegionsAndLeaveTheFullOnes) {
  ToyWorld world{{.collector = CollectorKind::g1, .maximum_size = 256 * MiB, .pause_goal = std::chrono::minutes{1}}};
  const Root dense = make_old_pieces(world, 8000, 1024);
  const Root sparse = make_old_pieces(world, 24'000, 1024);
  keep_every(8, sparse);
  const auto count_moved = [](const Root& pieces, const std::vector<Ref>& before) {
    return std::ranges::count_if(before,
                                 [now = pieces->elements<Ref>().begin()](Ref then) mutable { return then != *now++; });
  };
  const std::vector<Ref> dense_before(dense->elements<Ref>().begin(), dense->elements<Ref>().end());
  const std::vector<Ref> sparse_before(sparse->elements<Ref>().begin(), sparse->elements<Ref>().end());

  world.mark();
  for (int i = 0; i < 40; ++i) world.collect(Scope::young);
  EXPECT_LT(count_moved(dense, dense_before), 300);
  EXPECT_GT(count_moved(sparse, sparse_before), 2400);
  EXPECT_EQ(world.collections(Scope::full), 0U);
  expect_intact(sparse);
}

TEST(Cms, PromotesIntoTheHolesThatTheSweepHasFound) {
  ToyWorld world{{.collector = CollectorKind::cms, .maximum_size = 256 * MiB, .young_size = 5 * MiB}};
  const Root first = make_old_pieces(world, 16'000, 1024);
  keep_every(4, first);
  const Object* const kept = load(first.get(), element(8000));
  world.mark();
  const std::size_t before = committed_bytes(world);
  const Root second = make_old_pieces(world, 20'000, 512);
  EXPECT_LT(committed_bytes(world), before + 2 * MiB);
  EXPECT_EQ(load(first.get(), element(8000)), kept);
  expect_intact(first);
  expect_intact(second);
}

TEST(Cms, CompactsWhenTheHolesAreTooSmall) {
  ToyWorld world{
      {.collector = CollectorKind::cms, .maximum_size = GiB, .young_size = 5 * MiB, .initiating_occupancy = 90}};
  const Root small = make_old_pieces(world, 100'000, 512);
  keep_every(16, small);
  world.mark();
  EXPECT_EQ(world.collections(Scope::full), 0U);
  make_old_pieces(world, 1200, 20 * KiB);
  EXPECT_EQ(world.collections(Scope::full), 1U);
  expect_intact(small);
}

}  // namespace
}  // namespace insula::vm
