// Unsafe's accesses, which are named <verb><Kind><Ordering>. On x86 every load is an acquire and every store a release,
// and no pass moves a raw access, so the orderings differ only in the fence after a volatile store and in what may be
// remembered across a load.
#include "jit/opt/builder/intrinsics.h"

namespace insula::vm::opt {
namespace {

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<Kind> consume_kind(std::string_view& text) {
  constexpr std::string_view names[] = {"Boolean", "Char", "Float", "Double", "Byte",
                                        "Short",   "Int",  "Long",  "Void",   "Reference"};
  for (std::size_t i = 0; i < std::size(names); ++i) {
    if (consume(text, names[i])) return static_cast<Kind>(i);
  }
  return std::nullopt;
}

}  // namespace

Node* Intrinsics::unsafe() {
  std::string_view name = method_.name();
  if (name == "allocateInstance") return allocate_instance();
  if (name.ends_with("Fence")) {
    parser_.fence(name == "fullFence" ? Fence::full : Fence::ordering);
    return nothing();
  }
  if (!method_.descriptor().starts_with("(Ljava/lang/Object;J")) return nullptr;

  const bool compares = consume(name, "compareAndSet") || consume(name, "weakCompareAndSet");
  const Op op = compares || consume(name, "compareAndExchange") ? Op::compare_exchange
                : consume(name, "getAndAdd")                    ? Op::fetch_add
                : consume(name, "getAndSet")                    ? Op::exchange
                : consume(name, "get")                          ? Op::load_raw
                : consume(name, "put")                          ? Op::store_raw
                                                                : Op::pin;
  const std::optional<Kind> kind = consume_kind(name);
  if (op == Op::pin || !kind) return nullptr;
  // The forms with one more argument take a byte order.
  if (op == Op::load_raw)
    return arguments_.size() == 3 ? unsafe_load(*kind, !name.empty() && name != "Unaligned") : nullptr;
  if (op == Op::store_raw) return arguments_.size() == 4 ? unsafe_store(*kind, name == "Volatile") : nullptr;
  if (*kind != Kind::int_ && *kind != Kind::long_ && *kind != Kind::reference) return nullptr;
  Node* before = unsafe_update(op, *kind);
  return compares ? builder_.boolean({Condition::eq, before, argument(3)}) : before;
}

Node* Intrinsics::allocate_instance() {
  Class* klass = environment_.class_in(argument(1));
  if (klass == nullptr || klass->flags.is_abstract() || !klass->is_initialized() ||
      klass == environment_.known().class_)
    return nullptr;
  return parser_.new_instance(*klass);
}

// The instance field that the base and the offset name, if that is certain.
const Field* Intrinsics::field_at(Kind kind) const {
  const Facts& base = argument(1)->facts;
  if (!base.is_non_null || !argument(2)->is_constant()) return nullptr;
  for (const Class* klass = base.klass; klass != nullptr; klass = klass->super) {
    for (const Field& field : klass->fields) {
      if (field.offset == argument(2)->immediate && field.kind == kind && !field.flags.is_static()) return &field;
    }
  }
  return nullptr;
}

Node& Intrinsics::raw_access(Op op, Kind kind, std::initializer_list<Node*> inputs) {
  Node& access = graph_.node(op, op == Op::store_raw ? Type::none : type_of(kind), inputs);
  access.kind = kind;
  access.needs_barrier = op != Op::load_raw && kind == Kind::reference;
  return access;
}

Node* Intrinsics::unsafe_load(Kind kind, bool is_volatile) {
  const Field* field = field_at(kind);
  if (field != nullptr && !environment_.is_immutable(*field))
    return parser_.shaded_if_weak(parser_.load_field(argument(1), *field, is_volatile), field);
  Node& load = raw_access(Op::load_raw, access_kind(kind), {argument(1), argument(2)});
  load.is_volatile = is_volatile;
  Node* value = builder_.add(load);
  if (const Class* base = argument(1)->facts.klass; base == nullptr || !base->is_array())
    parser_.shaded_if_weak(value, field);
  return kind == Kind::boolean ? builder_.boolean(builder_.is_true(value)) : value;
}

Node* Intrinsics::unsafe_store(Kind kind, bool is_volatile) {
  if (const Field* field = field_at(kind)) {
    parser_.store_field(argument(1), *field, argument(3), is_volatile);
  } else {
    builder_.add(raw_access(Op::store_raw, kind, {argument(1), argument(2), argument(3)}));
    if (is_volatile) parser_.fence(Fence::full);
  }
  return nothing();
}

Node* Intrinsics::unsafe_update(Op op, Kind kind) {
  return builder_.add(op == Op::compare_exchange
                          ? raw_access(op, kind, {argument(1), argument(2), argument(3), argument(4)})
                          : raw_access(op, kind, {argument(1), argument(2), argument(3)}));
}

}  // namespace insula::vm::opt
