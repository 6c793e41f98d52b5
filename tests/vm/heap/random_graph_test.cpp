// Threads mutate one random graph of all kinds of objects, in the heap and in a model, while another does the heap's
// chores. Every pause verifies the heap before and after its work, and compares it with the model.
//
// With one thread, which then does the chores too, a seed repeats its run. INSULA_SOAK_SECONDS asks for further seeds.
#include <condition_variable>
#include <random>
#include <thread>
#include <unordered_map>

#include "toy_world.h"

namespace insula::vm {
namespace {

using Layout = Shape::Layout;

// Lets one thread at a time stop the others at their next poll.
class Safepoints {
 public:
  void join() {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return !is_stopping_; });
    ++running_;
  }

  void leave() {
    const std::lock_guard lock{mutex_};
    --running_;
    changed_.notify_all();
  }

  void poll() {
    if (!is_stopping_) return;
    leave();
    join();
  }

  void stop_others_for(FunctionRef<void()> work) {
    leave();
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return !is_stopping_; });
    is_stopping_ = true;
    changed_.wait(lock, [&] { return running_ == 0; });
    work();
    is_stopping_ = false;
    ++running_;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> is_stopping_{};
  unsigned running_ = 0;
};

using Id = std::uint32_t;  // an index into the model, which an object carries as its hash; 0 is null
Id id_of(Object* object) { return object == nullptr ? 0 : object->mark().load().payload(); }

struct ModelNode {
  static constexpr std::size_t most_edges = 6;

  std::size_t size = 0;
  Tenant* owner = nullptr;
  std::array<Id, most_edges> edges{};
  Id referent = 0;
};

// An array's edges are spread over its length.
std::size_t edge_count(Object* object) {
  if (object->shape().layout == Layout::primitive_array) return 0;
  return object->shape().is_array() ? std::min<std::size_t>(object->length(), ModelNode::most_edges) : 2;
}
std::size_t edge_offset(Object* object, std::size_t edge) {
  if (!object->shape().is_array()) return edge == 0 ? toy::left : toy::right;
  return element(edge * (object->length() / edge_count(object)));
}

class RandomGraph {
 public:
  RandomGraph(CollectorKind collector, unsigned seed)
      : world_({.collector = collector,
                .maximum_size = (6 + seed % 5 * 6) * MiB,
                .young_size = (1 + seed % 3) * MiB,
                .survivor_ratio = 2 + seed % 5,
                .max_tenuring_threshold = seed % 4 * 2,
                .workers = 1 + seed % 3,
                .pause_goal = std::chrono::milliseconds{1 + seed % 7 * 5},
                .initiating_occupancy = 5 + seed % 6 * 10,
                .verifies = true}) {
    const unsigned threads = seed % 3 == 0 ? 1 : 3;
    for (unsigned i = 0; i < threads; ++i) mutators_.emplace_back(*this, 3 * seed + i);
  }

  void run() {
    if (mutators_.size() == 1) return mutators_.front().run(steps, true);
    const std::jthread chores{[this](const std::stop_token& stop) {
      safepoints_.join();
      for (; !stop.stop_requested(); safepoints_.poll()) {
        if (!do_chore()) std::this_thread::sleep_for(std::chrono::microseconds{100});
      }
      safepoints_.leave();
    }};
    std::vector<std::jthread> threads;
    threads.reserve(mutators_.size());
    for (Mutator& mutator : mutators_) threads.emplace_back(&Mutator::run, &mutator, steps / mutators_.size(), false);
  }

  HeapStatistics statistics() const { return world_.heap.statistics(); }

 private:
  static constexpr std::size_t steps = 60'000;

  // Its roots are like a stack's: they have no barrier.
  class Mutator {
   public:
    Mutator(RandomGraph& graph, unsigned seed) : graph_(graph), world_(graph.world_), random_(seed) {
      for (int i = 0; i < 32; ++i) roots.push_back(world_.root(nullptr));
      root_ids.resize(roots.size());
    }

    void run(std::size_t count, bool does_chores) {
      graph_.safepoints_.join();
      for (; count != 0 && !testing::Test::HasFailure(); --count) {
        step();
        if (does_chores && pick(40) == 0) graph_.do_chore();
        graph_.safepoints_.poll();
      }
      world_.heap.retire(buffer);
      graph_.safepoints_.leave();
    }

    AllocationBuffer buffer;
    std::vector<Root> roots;  // the first is the one that may be pinned
    std::vector<Id> root_ids;
    Object* pinned = nullptr;

   private:
    std::size_t pick(std::size_t bound) { return random_() % bound; }

    void step() {
      const std::size_t choice = pick(10'000);
      if (choice < 5500) return allocate();
      if (choice < 8000) return link(walk(), pick(12) == 0 ? nullptr : walk());
      if (choice < 9000) return move_edge();
      if (choice < 9200) return read_referent();
      if (choice < 9204) return set_root(1 + pick(roots.size() - 1), walk());
      if (choice < 9600) return copy_elements();
      if (choice < 9940) return change_tenant();
      if (choice < 9993) return toggle_pin();
      const Cut cut = pick(2) == 0 ? Cut::all : Cut::by_age;
      if (choice < 9996) return static_cast<void>(world_.heap.request_marking(cut, "test"));
      const Scope scope = choice < 9999 || pick(2) == 0 ? Scope::young : Scope::full;
      graph_.pause([&] { world_.heap.collect({scope, cut, "test"}, world_); }, scope == Scope::full);
    }

    void set_root(std::size_t index, Object* object) {
      roots[index].set(object);
      root_ids[index] = id_of(object);
    }

    // Some reachable object, or null.
    Object* walk() {
      Object* object = pick(4) == 0 ? graph_.shared_.get() : roots[pick(roots.size())].get();
      while (object != nullptr && edge_count(object) != 0 && pick(12) != 0) {
        Object* const next = decode(load_reference(object, edge_offset(object, pick(edge_count(object)))));
        if (next == nullptr) break;
        object = next;
      }
      return object;
    }

    // Returns what the edge led to before.
    Object* exchange_edge(Object* from, Object* to) {
      if (from == nullptr || edge_count(from) == 0) return nullptr;
      const std::size_t edge = pick(edge_count(from));
      const std::lock_guard lock{graph_.lock_of(from)};
      graph_.model_[id_of(from)].edges[edge] = id_of(to);
      if (pick(4) == 0) return decode(exchange_reference(from->at<Ref>(edge_offset(from, edge)), encode(to)));
      Object* const before = load(from, edge_offset(from, edge));
      store(from, edge_offset(from, edge), to);
      return before;
    }

    void link(Object* from, Object* to) { exchange_edge(from, to); }

    // What a marking without a barrier would lose.
    void move_edge() {
      Object* const holder = walk();
      link(holder, exchange_edge(walk(), nullptr));
    }

    void read_referent() {
      Object* const reference = walk();
      if (reference == nullptr || reference->shape().layout != Layout::weak_reference) return;
      link(walk(), decode(load_reference(reference, toy::referent)));
    }

    // Mostly small, and now and then on either side of the humongous size.
    std::int32_t random_length(std::size_t element_size) {
      const std::size_t bytes = pick(150) != 0 ? pick(900) : pick(3) != 0 ? pick(70'000) : pick(300'000);
      return static_cast<std::int32_t>(1 + bytes / element_size);
    }

    // Some instances have a class of their own, which lives exactly as long as they do.
    const Shape& random_shape() {
      const std::size_t kind = pick(100);
      if (kind == 0) return ToyWorld::define(Layout::instance, world_.metaspace.create_arena(*tenant_));
      return world_.shape(kind < 35   ? Layout::instance
                          : kind < 70 ? Layout::reference_array
                          : kind < 90 ? Layout::primitive_array
                                      : Layout::weak_reference);
    }

    // Null if the heap is full.
    Object* make() {
      const Shape& shape = random_shape();
      const std::int32_t length = random_length(std::size_t{1} << shape.element_shift);
      const std::size_t size = shape.is_array() ? Object::array_size(shape, length) : shape.instance_size;
      void* memory = buffer.try_allocate(size);
      if (memory == nullptr) memory = world_.heap.try_allocate(buffer, *tenant_, size);
      if (memory != nullptr) return create(memory, shape, length);
      if (shape.arena != &world_.boot) return nullptr;  // nothing would keep it through the pause

      Object* made = nullptr;
      graph_.pause([&] {
        memory = world_.heap.collect_and_allocate(buffer, *tenant_, size, world_);
        if (memory != nullptr) made = create(memory, shape, length);
      });
      for (std::size_t i = 1; made == nullptr && i < roots.size(); i += 1 + pick(3)) set_root(i, nullptr);
      return made;
    }

    Object* create(void* memory, const Shape& shape, std::int32_t length) {
      Object* const object =
          shape.is_array() ? Object::create_array(memory, shape, length) : Object::create(memory, shape);
      graph_.add_to_model(object, *tenant_);
      return object;
    }

    // It mostly takes the place of another object and keeps that alive, so that the graph grows.
    void allocate() {
      Object* const object = make();
      if (object == nullptr) return;
      if (object->shape().layout == Layout::primitive_array) {
        std::memset(object->elements<char>().data(), static_cast<char>(id_of(object)), object->length());
      } else if (object->shape().layout == Layout::weak_reference) {
        store(object, toy::referent, walk());
        graph_.model_[id_of(object)].referent = id_of(load(object, toy::referent));
      }
      if (pick(5) == 0) return;
      link(object, exchange_edge(walk(), object));
      if (const std::size_t index = 1 + pick(roots.size() - 1); roots[index].get() == nullptr) set_root(index, object);
    }

    // Between arrays of any two lengths the edges would not match, so this shifts one array's by one.
    void copy_elements() {
      Object* const array = walk();
      if (array == nullptr || array->shape().layout != Layout::reference_array || edge_count(array) < 2) return;
      const std::size_t last = edge_count(array) - 1;
      const std::lock_guard lock{graph_.lock_of(array)};
      move_references(&array->at<Ref>(edge_offset(array, 0)), &array->at<Ref>(edge_offset(array, 1)),
                      edge_offset(array, last - 1) - edge_offset(array, 0) + sizeof(Ref));
      auto& edges = graph_.model_[id_of(array)].edges;
      std::copy_n(edges.begin() + 1, last, edges.begin());
    }

    void change_tenant() {
      world_.heap.retire(buffer);
      tenant_ = std::array{&world_.system, &world_.shop, &world_.blog}[pick(3)];
    }

    void toggle_pin() {
      if (pinned != nullptr) world_.heap.unpin(pinned);
      pinned = pinned == nullptr ? walk() : nullptr;
      set_root(0, pinned);
      if (pinned != nullptr) world_.heap.pin(pinned);
    }

    RandomGraph& graph_;
    ToyWorld& world_;
    std::mt19937 random_;
    Tenant* tenant_ = &world_.system;
  };

  std::mutex& lock_of(Object* object) { return locks_[id_of(object) % locks_.size()]; }

  Object* add_to_model(Object* object, Tenant& owner) {
    const Id id = ++last_id_;
    object->mark() = Mark{}.with(Mark::State::unlocked, id);
    model_[id] = {object->size(), &owner};
    return object;
  }

  bool do_chore() {
    const Chore chore = world_.heap.next_chore();
    if (chore == Chore::work_concurrently) world_.heap.work_concurrently();
    if (chore == Chore::work_in_pause) pause([&] { world_.heap.work_in_pause(world_); });
    return chore != Chore::none;
  }

  void pause(FunctionRef<void()> work, bool is_exact = false) {
    safepoints_.stop_others_for([&] {
      world_.enter(world_.system);
      for (Mutator& mutator : mutators_) world_.heap.retire(mutator.buffer);
      world_.take_pending();  // they would keep objects that the model cannot reach
      work();
      compare(is_exact);
    });
  }

  void compare_contents(Object* object, Id id) {
    ASSERT_EQ(object->size(), model_[id].size);
    ASSERT_EQ(&world_.heap.owner_of(object), model_[id].owner);
    if (object->shape().layout != Layout::primitive_array) return;
    const std::span<char> bytes = object->elements<char>();
    ASSERT_EQ(bytes.front(), static_cast<char>(id));
    ASSERT_EQ(std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1), 0);
  }

  // After a full collection, the heap holds exactly the reachable objects.
  void compare(bool is_exact) {
    std::vector<std::pair<Object*, Id>> work{{shared_.get(), 1}};
    for (const Mutator& mutator : mutators_) {
      ASSERT_EQ(mutator.roots.front().get(), mutator.pinned);
      for (std::size_t i = 0; i < mutator.roots.size(); ++i)
        work.emplace_back(mutator.roots[i].get(), mutator.root_ids[i]);
    }
    std::vector<Object*> reached(last_id_ + 1);
    std::size_t count = 0;
    while (!work.empty()) {
      const auto [object, id] = work.back();
      work.pop_back();
      ASSERT_EQ(id_of(object), id);
      if (reached[id] == object) continue;
      ASSERT_EQ(std::exchange(reached[id], object), nullptr) << "an object was copied twice";
      ++count;
      compare_contents(object, id);
      for (std::size_t edge = 0; edge < edge_count(object); ++edge) {
        work.emplace_back(load(object, edge_offset(object, edge)), model_[id].edges[edge]);
      }
    }
    for (Id id = 1; id < reached.size(); ++id) {
      if (reached[id] == nullptr || model_[id].referent == 0) continue;
      Object* const strong = reached[model_[id].referent];
      if (strong != nullptr || is_exact) {
        ASSERT_EQ(load(reached[id], toy::referent), strong);
      }
    }
    if (!is_exact) return;
    world_.heap.for_each_object([&](Object*) { --count; });
    ASSERT_EQ(count, 0U);
  }

  ToyWorld world_;
  Safepoints safepoints_;
  std::vector<ModelNode> model_{steps + 2};
  std::atomic<Id> last_id_{};
  std::array<std::mutex, 64> locks_;
  const Root shared_ = world_.root(add_to_model(world_.array(600), world_.system));
  std::deque<Mutator> mutators_;
};

using RandomGraphs = EachCollector;
INSTANTIATE_TEST_SUITE_P(, RandomGraphs, every_collector(), collector_name);

TEST_P(RandomGraphs, MatchTheirModels) {
  const char* const soak = std::getenv("INSULA_SOAK_SECONDS");
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds{soak != nullptr ? std::atoi(soak) : 0};
  std::map<std::string, std::uint64_t> pauses;
  unsigned seed = 0;
  for (; (seed < 4 || std::chrono::steady_clock::now() < end) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomGraph graph{GetParam(), seed};
    graph.run();
    for (const CollectorTotals& totals : graph.statistics().collectors) pauses[totals.name] += totals.collections;
  }
  std::cout << seed << " seeds; pauses: " << testing::PrintToString(pauses) << '\n';
  for (const auto& [name, count] : pauses) EXPECT_GT(count, 0U) << name;
}

}  // namespace
}  // namespace insula::vm
