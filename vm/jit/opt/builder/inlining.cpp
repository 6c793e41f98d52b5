// Calls are inlined as the parser meets them, so the callee is folded with what is known of its arguments.
#include "jit/opt/builder/parser.h"
#include "runtime/fields.h"

namespace insula::vm::opt {
namespace {

// Bytes of bytecode. A trivial method is no larger than its call.
constexpr unsigned trivial_method_size = 10;
constexpr unsigned small_method_size = 35;
constexpr unsigned hot_method_size = 325;

// Calls for each run of the compiled method.
constexpr float warm_frequency = 0.002F;
constexpr float hot_frequency = 0.05F;

// Bytes of machine code. A method that came out this large gains little from another copy.
constexpr std::uint32_t large_code_size = 2500;

// Nodes. Past the first only small methods are inlined, past the second only trivial ones, and then none.
constexpr std::size_t budget_for_hot = 1800;
constexpr std::size_t budget_for_small = 3500;
constexpr std::size_t budget_for_any = 12'000;

constexpr unsigned max_depth = 14;  // not counting the methods that the JDK wants inlined
constexpr unsigned max_total_depth = 60;
constexpr unsigned max_recursion = 1;

// Integer.valueOf and its kin.
bool is_boxing(const Known& known, const Method& method) {
  return method.name() == "valueOf" && std::ranges::count(known.boxes, method.holder) != 0 &&
         kind_of(method.descriptor().substr(1)) != Kind::reference;
}

}  // namespace

bool Parser::should_inline(Method& target) const {
  const Code& code = target.code();
  if (code.bytes == nullptr || target.flags.is_native() || target.dont_inline || builder_.size() > budget_for_any)
    return false;
  if (!target.holder->is_initialized() && !target.holder->is_interface()) return false;  // its statics are unresolved
  if (std::ranges::count(builder_.not_inlinable, &target) != 0) return false;

  unsigned depth = 0;
  unsigned total_depth = 0;
  unsigned recursion = 0;
  for (const Parser* scope = this; scope != nullptr; scope = scope->caller_) {
    ++total_depth;
    if (!scope->method_.force_inline && !scope->method_.is_hidden) ++depth;
    if (&scope->method_ == &target) ++recursion;
  }
  if (total_depth > max_total_depth || (recursion > max_recursion && !target.is_lambda_form)) return false;

  const auto is_worth_it = [&] {
    if (target.force_inline || code.length <= trivial_method_size) return true;
    const jit::Profile profile{target};
    const float frequency = path_.block->frequency;
    if (depth > max_depth || frequency < warm_frequency || builder_.size() > budget_for_small) return false;
    if (target.info->is_constructor() && target.holder->is_subtype_of(*environment_.known().throwable)) return false;
    if (code.length <= small_method_size && frequency >= hot_frequency)
      return profile.optimized_size() <= 2 * large_code_size;
    if (code.length <= small_method_size) return profile.optimized_size() <= large_code_size / 8;
    return code.length <= hot_method_size && frequency >= hot_frequency && builder_.size() <= budget_for_hot &&
           profile.has_counts() && profile.optimized_size() <= large_code_size;
  };
  return is_worth_it() && !builder_.flow_of(target).has_subroutines();
}

void Parser::inline_call(Method& target, const Arguments& arguments) {
  environment_.yield_to_pause();
  const bool covered = is_covered();
  FrameState* state = state_at(bci());
  const std::vector<Node*> slots = path_.slots;
  const std::vector<Node*> locks = path_.locks;
  const float count = path_.count;
  const float frequency = path_.block->frequency;

  Parser callee{builder_, target, this, state};
  callee.is_caller_covered_ = covered;
  callee.enter(arguments);
  callee.parse_all();

  // Takes up a path on which the callee has ended, and gives its one value.
  const auto resume = [&] {
    Node* value = path_.slots.front();
    path_.slots = slots;
    path_.locks = locks;
    path_.reentries = state->reentries;
    path_.count = count * std::min(path_.block->frequency / frequency, 1.0F);
    return value;
  };
  builder_.join(callee.throws_);
  if (path_) throw_value(resume());

  // A box may come from a cache, but its value is known all the same. If nothing else uses it, it is never made.
  if (is_boxing(environment_.known(), target)) {
    builder_.join(callee.returns_);
    if (!path_) return;
    Node* box = builder_.refine(resume(), Facts::exactly(*target.holder), graph_.pin());
    const Field& field = jdk_field(*target.holder, "value");
    path_.memory.update(field_store(box, field, builder_.narrowed(arguments.front(), field.kind)));
    return finish_call(box);
  }
  for (Path& returned : callee.returns_) {
    path_ = std::move(returned);
    finish_call(resume());
  }
}

}  // namespace insula::vm::opt
