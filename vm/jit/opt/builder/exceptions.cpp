// An instruction that has never thrown leaves that to the interpreter: its checks are guards, and an exception from its
// call is a trap. Once it has thrown, it gets a path on which the exception is a value, and handlers are type tests.
#include "jit/opt/builder/parser.h"

namespace insula::vm::opt {
namespace {

constexpr float assumed_throw_share = 0.005F;

bool covers(const ExceptionHandler& handler, Bci bci) { return handler.start <= bci && bci < handler.end; }

}  // namespace

Node* Parser::check(const Test& test, Trap trap, jit::RuntimeCall raise, std::initializer_list<Node*> arguments) {
  if (builder_.decide(test) == true || may_guess(trap)) return guard(test, trap);
  FrameState* state = state_before();
  Path failing = builder_.split(test, 1 - assumed_throw_share);
  Path passing = std::exchange(path_, std::move(failing));

  Node& call = graph_.node(Op::call_runtime, Type::none, arguments);
  call.immediate = static_cast<int>(raise);
  call.state = state;
  call.on_throw = OnThrow::ignore;
  builder_.add(call);
  throw_pending();

  path_ = std::move(passing);
  return graph_.pin();
}

Node* Parser::null_checked(Node* object) {
  check(builder_.is_non_null(builder_.refined(object)), Trap::null_check, jit::RuntimeCall::raise_null_pointer);
  return builder_.refined(object);
}

// Whether an exception at the current instruction has anything to do before it leaves the compiled method.
bool Parser::is_covered() const {
  for (unsigned i = 0; i < code_.handler_count; ++i) {
    if (covers(code_.handler(i), bci())) return true;
  }
  return !path_.locks.empty() || is_caller_covered_;
}

Node* Parser::add_slow_path(Node& node, FrameState* state) {
  node.state = state;
  node.on_throw = OnThrow::error;
  return builder_.add(node);
}

Node* Parser::add_throwing(Node& node) {
  const bool has_thrown = profile_.has_thrown(bci()) || !may_guess(Trap::exception);
  node.on_throw = !is_covered() ? OnThrow::unwind : has_thrown ? OnThrow::branch : OnThrow::trap;
  builder_.add(node);
  if (node.on_throw != OnThrow::branch) return &node;

  path_.block->append(graph_.node(Op::if_thrown, Type::none));
  Path throwing = builder_.successor(assumed_throw_share);
  Path returning = builder_.successor(1 - assumed_throw_share);
  path_ = std::move(throwing);
  throw_pending();
  path_ = std::move(returning);
  return &node;
}

void Parser::throw_pending() {
  Node& caught = graph_.node(Op::caught, Type::ref);
  caught.facts = {.klass = environment_.known().throwable, .is_non_null = true};
  throw_value(builder_.add(caught));
}

// JVMS 2.10.
void Parser::throw_value(Node* exception) {
  path_.slots.resize(code_.max_locals);
  for (unsigned i = 0; i < code_.handler_count && path_; ++i) {
    const ExceptionHandler handler = code_.handler(i);
    if (!covers(handler, bci())) continue;
    Path uncaught;
    if (handler.catch_type != 0) {
      auto* type = method_.holder->resolved[handler.catch_type].get<Class>(Use::type);
      if (type == nullptr) {
        Node& trap = graph_.node(Op::trap, Type::none, {exception});
        trap.trap = Trap::unresolved;
        trap.state = state_at(bci());
        return builder_.end(trap);
      }
      uncaught = builder_.fork(builder_.is_instance(exception, environment_.class_id(*type)), 0.5F);
    }
    if (path_) {
      push(exception);
      jump_to(handler.handler);
    }
    path_ = std::move(uncaught);
  }
  if (path_) leave_with(exception);
}

void Parser::leave_with(Node* exception) {
  // Unlocking is a safepoint only if it throws, so this state is never resumed.
  if (has_method_lock_) unlock(path_.locks.front(), bci());
  if (!path_.locks.empty()) throw Unsupported{"its monitors are not balanced"};
  if (caller_ == nullptr) return builder_.end(graph_.node(Op::throw_, Type::none, {exception}));
  path_.slots.assign({exception->origin()});
  throws_.push_back(std::exchange(path_, {}));
}

}  // namespace insula::vm::opt
