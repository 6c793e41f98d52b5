// Mutates a random graph of all kinds of objects, in the heap and in a model, and compares the two after collections.
#include <random>
#include <unordered_map>

#include "toy_world.h"

namespace insula::vm {
namespace {

using Layout = Shape::Layout;

class RandomGraph : public testing::TestWithParam<unsigned> {
 protected:
  using Id = std::uint32_t;  // an index into the model, which an object carries as its hash; 0 is null

  struct Node {
    std::size_t size = 0;
    Tenant* owner = nullptr;
    std::map<std::size_t, Id> edges;  // by offset
    Id referent = 0;
  };

  RandomGraph() {
    for (int i = 0; i < 48; ++i) roots_.push_back(world_.root(nullptr));
    root_ids_.resize(roots_.size());
  }

  void step() {
    const std::size_t choice = pick(1000);
    if (choice < 550) return allocate();
    if (choice < 900) return link(walk(), pick(12) == 0 ? nullptr : walk());
    if (choice < 905) return set_root(pick(roots_.size()), walk());
    if (choice < 930) return copy_elements();
    if (choice < 990) return world_.enter(*(tenant_ = std::array{&world_.system, &world_.shop, &world_.blog}[pick(3)]));
    if (choice < 996) return toggle_pin();
    const Scope scope = choice < 999 ? Scope::young : Scope::full;
    if (scope == Scope::full) world_.take_pending();  // they would keep objects that the model cannot reach
    world_.collect(scope, pick(2) == 0 ? Cut::all : Cut::by_age);
    compare(scope == Scope::full);
  }

 private:
  std::size_t pick(std::size_t bound) { return random_() % bound; }
  static Id id_of(Object* object) { return object == nullptr ? 0 : object->mark().load().payload(); }

  void set_root(std::size_t index, Object* object) {
    roots_[index].set(object);
    root_ids_[index] = id_of(object);
  }

  // Some reachable object, or null.
  Object* walk() {
    Object* object = roots_[pick(roots_.size())].get();
    while (object != nullptr && pick(8) != 0) {
      const auto& edges = model_[id_of(object)].edges;
      if (edges.empty()) break;
      const auto edge = edges.lower_bound(pick(edges.rbegin()->first + 1));
      if (edge->second == 0) break;
      object = load(object, edge->first);
    }
    return object;
  }

  void link(Object* from, Object* to) {
    if (from == nullptr || from->shape().layout == Layout::primitive_array) return;
    const std::size_t offset =
        from->shape().is_array() ? element(pick(from->length())) : (pick(2) == 0 ? toy::left : toy::right);
    store(from, offset, to);
    model_[id_of(from)].edges[offset] = id_of(to);
  }

  // Mostly small, and now and then on either side of the humongous size.
  std::int32_t random_length(std::size_t element_size) {
    const std::size_t bytes = pick(25) != 0 ? pick(700) : pick(3) != 0 ? pick(70'000) : pick(300'000);
    return static_cast<std::int32_t>(1 + bytes / element_size);
  }

  void allocate() {
    const std::size_t kind = pick(10);
    Object* object = kind < 4   ? world_.node(0)
                     : kind < 7 ? world_.array(random_length(sizeof(Ref)))
                     : kind < 9 ? world_.bytes(random_length(1))
                                : world_.make(world_.shape(Layout::weak_reference));
    ASSERT_NE(object, nullptr);
    const Id id = model_.size();
    object->mark() = Mark{}.with(Mark::State::unlocked, id);
    model_.push_back({object->size(), tenant_});
    if (object->shape().layout == Layout::primitive_array) {
      std::memset(object->elements<char>().data(), static_cast<char>(id), object->length());
    } else if (object->shape().layout == Layout::weak_reference) {
      store(object, toy::referent, walk());
      model_[id].referent = id_of(load(object, toy::referent));
    }
    link(object, walk());
    link(walk(), object);
    if (const std::size_t index = pick(roots_.size()); roots_[index].get() == nullptr || pick(100) == 0) {
      link(object, roots_[index].get());
      set_root(index, object);
    }
  }

  void copy_elements() {
    Object* from = walk();
    Object* to = walk();
    const auto is_array = [](Object* object) { return object && object->shape().layout == Layout::reference_array; };
    if (!is_array(from) || !is_array(to) || from == to) return;
    const std::size_t end = element(std::min(from->length(), to->length()));
    move_references(to->elements<Ref>().data(), from->elements<Ref>().data(), end - element(0));
    auto& source = model_[id_of(from)].edges;
    auto& target = model_[id_of(to)].edges;
    target.erase(target.begin(), target.lower_bound(end));
    target.insert(source.begin(), source.lower_bound(end));
  }

  void toggle_pin() {
    if (pinned_at_ != nullptr) world_.heap.unpin(pinned_at_);
    pinned_at_ = pinned_at_ == nullptr ? walk() : nullptr;
    pinned_.set(pinned_at_);
    if (pinned_at_ != nullptr) world_.heap.pin(pinned_at_);
  }

  void compare_contents(Object* object, Id id) {
    ASSERT_EQ(object->size(), model_[id].size);
    ASSERT_EQ(&world_.heap.owner_of(object), model_[id].owner);
    if (object->shape().layout != Layout::primitive_array) return;
    const std::string_view bytes{object->elements<char>().data(), static_cast<std::size_t>(object->length())};
    ASSERT_EQ(bytes.find_first_not_of(static_cast<char>(id)), std::string_view::npos);
  }

  // After a full collection, the heap holds exactly the reachable objects.
  void compare(bool is_exact) {
    ASSERT_EQ(pinned_.get(), pinned_at_);
    std::unordered_map<Id, Object*> reached;
    std::vector<std::pair<Object*, Id>> work{{pinned_at_, id_of(pinned_at_)}};
    for (std::size_t i = 0; i < roots_.size(); ++i) work.emplace_back(roots_[i].get(), root_ids_[i]);
    while (!work.empty()) {
      const auto [object, id] = work.back();
      work.pop_back();
      ASSERT_EQ(id_of(object), id);
      if (id == 0) continue;
      const auto [entry, is_new] = reached.emplace(id, object);
      ASSERT_EQ(entry->second, object) << "an object was copied twice";
      if (!is_new) continue;
      compare_contents(object, id);
      for (const auto& [offset, target] : model_[id].edges) work.emplace_back(load(object, offset), target);
    }
    for (const auto& [id, object] : reached) {
      if (model_[id].referent == 0) continue;
      Object* const referent = load(object, toy::referent);
      if (const auto strong = reached.find(model_[id].referent); strong != reached.end()) {
        ASSERT_EQ(referent, strong->second);
      } else if (is_exact) {
        ASSERT_EQ(referent, nullptr);
      }
    }
    if (is_exact) {
      std::size_t count = 0;
      world_.heap.for_each_object([&](Object*) { ++count; });
      ASSERT_EQ(count, reached.size());
    }
  }

  std::mt19937 random_{GetParam()};
  ToyWorld world_{{.maximum_size = 96 * MiB,
                   .young_size = (1 + GetParam() % 3) * MiB,
                   .survivor_ratio = 2 + GetParam() % 5,
                   .max_tenuring_threshold = GetParam() % 4 * 2}};
  Tenant* tenant_ = &world_.system;
  std::vector<Node> model_{1};
  std::vector<Root> roots_;
  std::vector<Id> root_ids_;
  Root pinned_ = world_.root(nullptr);
  Object* pinned_at_ = nullptr;
};

TEST_P(RandomGraph, MatchesItsModel) {
  for (int i = 0; i < 25'000 && !HasFailure(); ++i) step();
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomGraph, testing::Range(0U, 12U));

}  // namespace
}  // namespace insula::vm
