// What a lane holds of a value:
//   narrower than an int   its low bits, so only operations whose low bits depend on no higher ones will do
//   as wide as its type    all of it
//   an int in 8 bytes      the int with its sign extended, which only bitwise operations keep so
#include "jit/opt/analysis/lanes.h"

#include <map>

#include "jit/opt/target.h"

namespace insula::vm::opt {
namespace {

class LaneLayout {
 public:
  LaneLayout(Graph& graph, const StraightLoop& loop, Kind integers)
      : graph_(graph), loop_(loop), integers_(integers), bytes_(size_of(integers)) {}

  std::optional<Lanes> run() && {
    for (Node* node : loop_.body) {
      if (node->is(Op::store_element)) {
        if (!store(*node)) return std::nullopt;
      } else if (const Vector vector = compute(*node)) {
        vectors_.emplace(node, *vector);
      }
    }
    if (loop_.reduction != nullptr && !gather()) return std::nullopt;
    if (accesses_.empty() || vector_count_ > Kernel::max_vectors || streams_.size() > Kernel::max_streams)
      return std::nullopt;
    return Lanes{&graph_.make<Kernel>(bytes_, graph_.copy(streams_), graph_.copy(broadcasts_), graph_.copy(steps_)),
                 std::move(inputs_), std::move(accesses_)};
  }

 private:
  // Its number; nothing for a value that these lanes cannot hold.
  using Vector = std::optional<std::uint8_t>;

  static std::uint8_t number(std::size_t index) { return static_cast<std::uint8_t>(index); }
  bool fills_lane(Type type) const { return size_of(kind_for(type)) == bytes_; }

  Vector step(Op op, Kind kind, std::uint8_t a, std::uint8_t b) {
    return steps_.emplace_back(Kernel::Step{op, kind, number(vector_count_++), a, b}).target;
  }

  std::uint8_t broadcast(Node* value) {
    inputs_.push_back(value);
    return broadcasts_.emplace_back(Kernel::Broadcast{number(vector_count_++), number(inputs_.size() - 1)}).vector;
  }

  Vector vector_of(Node* value) {
    if (const auto known = vectors_.find(value); known != vectors_.end()) return known->second;
    return loop_.is_invariant(value) ? Vector{vectors_[value] = broadcast(value)} : std::nullopt;
  }

  bool is_stream(const Node& access) const {
    return access.kind != Kind::reference && loop_.is_invariant(access.input(0)) && loop_.is_rising(access.input(1));
  }

  std::uint8_t stream_of(Node& access) {
    accesses_.push_back(&access);
    const auto known = std::ranges::find_if(streams_, [&](const Kernel::Stream& stream) {
      return stream.kind == access.kind && inputs_[stream.input] == access.input(0) &&
             inputs_[stream.input + 1] == access.input(1);
    });
    if (known != streams_.end()) return number(known - streams_.begin());
    streams_.push_back({access.kind, number(inputs_.size())});
    inputs_.insert(inputs_.end(), {access.input(0), access.input(1)});
    return number(streams_.size() - 1);
  }

  bool store(Node& node) {
    const bool fits = size_of(node.kind) == bytes_ || (integers_ == Kind::int_ && size_of(node.kind) < bytes_);
    const Vector value = fits && is_stream(node) ? vector_of(node.input(2)) : std::nullopt;
    if (value) steps_.push_back({.op = node.op, .kind = node.kind, .a = *value, .b = stream_of(node)});
    return value.has_value();
  }

  Vector compute(Node& node) {
    switch (node.op) {
      case Op::load_element: {
        const bool widens = node.type == Type::int_ && bytes_ >= sizeof(std::int32_t);
        const bool fits = widens || size_of(node.kind) == bytes_;
        return fits && is_stream(node) ? step(node.op, node.kind, 0, stream_of(node)) : std::nullopt;
      }
      case Op::convert:
        return node.type == Type::long_ && node.input(0)->type == Type::int_ && fills_lane(node.type)
                   ? vector_of(node.input(0))
                   : std::nullopt;
      case Op::narrow: {
        const Vector value = node.kind != Kind::boolean ? vector_of(node.input(0)) : std::nullopt;
        if (!value || size_of(node.kind) >= bytes_) return value;
        return fills_lane(node.type) ? step(node.op, node.kind, *value, 0) : std::nullopt;
      }
      default:
        return node.inputs.size() == 2 && !loop_.is_rising(&node) ? arithmetic(node) : std::nullopt;
    }
  }

  Vector arithmetic(Node& node) {
    const Kind kind = is_floating_point(node.type) ? kind_for(node.type) : integers_;
    const bool is_shift = node.op >= Op::shl && node.op <= Op::ushr;
    const bool is_bitwise = node.op >= Op::and_ && node.op <= Op::xor_;
    const bool works_on_part = node.type == Type::int_ && (is_bitwise || (!is_shift && integers_ != Kind::long_));
    if (!has_lanewise(node.op, kind) || !(fills_lane(node.type) || works_on_part)) return std::nullopt;
    const Vector a = vector_of(node.input(0));
    if (!a || (is_shift && !node.input(1)->is_constant())) return std::nullopt;
    const Vector b = is_shift ? number(node.input(1)->immediate & (8 * bytes_ - 1)) : vector_of(node.input(1));
    return b ? step(node.op, kind, *a, *b) : std::nullopt;
  }

  // Each lane gathers its own rounds.
  bool gather() {
    const Node& next = *loop_.reduction->input(1);
    const Vector term = fills_lane(next.type) ? vector_of(loop_.term) : std::nullopt;
    if (!term) return false;
    const std::uint8_t total = broadcast(graph_.constant(next.type, next.is(Op::and_) ? -1 : 0));
    steps_.push_back({next.op, integers_, total, total, *term});
    return true;
  }

  Graph& graph_;
  const StraightLoop& loop_;
  const Kind integers_;
  const unsigned bytes_;

  std::map<const Node*, std::uint8_t> vectors_;
  unsigned vector_count_ = 0;
  std::vector<Kernel::Stream> streams_;
  std::vector<Kernel::Broadcast> broadcasts_;
  std::vector<Kernel::Step> steps_;
  std::vector<Node*> inputs_{nullptr};
  std::vector<Node*> accesses_;
};

// Keeps every number below 256.
constexpr std::size_t max_body_size = 60;

}  // namespace

std::optional<Lanes> lay_out_in_lanes(Graph& graph, const StraightLoop& loop) {
  if (!cpu_features().has_vectors || loop.body.size() > max_body_size) return std::nullopt;
  for (const Kind integers : {Kind::byte, Kind::short_, Kind::int_, Kind::long_}) {
    if (std::optional<Lanes> lanes = LaneLayout{graph, loop, integers}.run()) return lanes;
  }
  return std::nullopt;
}

}  // namespace insula::vm::opt
