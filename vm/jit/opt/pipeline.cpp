#include <fmt/core.h>

#include <cstdio>

#include "jit/opt/builder/parser.h"
#include "jit/opt/ir/text.h"
#include "jit/opt/ir/validator.h"
#include "jit/opt/passes/passes.h"
#include "jit/opt/target.h"
#include "jit/optimizer.h"
#include "runtime/vm.h"

namespace insula::vm::opt {
namespace {

// Each round can take apart the objects that the last one's were holding.
constexpr int max_escape_rounds = 3;

class Pipeline {
 public:
  Pipeline(Thread& self, const jit::OptimizationRequest& request)
      : self_(self), options_(self.vm.options), request_(request) {}

  jit::Compilation compile(std::span<const Method* const> not_inlinable) && {
    build(not_inlinable);
    const SafeRegion away{self_};
    optimize();
    if (request_.print)
      listing_ = fmt::format("--- graph of {}\n{}--- code\n", request_.method.signature(), to_text(graph_));
    generate_code(graph_, request_.loop ? Entry::loop : Entry::call, request_.stubs, compilation_,
                  request_.print ? &listing_ : nullptr);
    if (request_.print) {
      std::fputs(listing_.c_str(), stdout);
      std::fflush(stdout);
    }
    return std::move(compilation_);
  }

 private:
  void build(std::span<const Method* const> not_inlinable) {
    Environment environment{self_, graph_, compilation_};
    Builder builder{graph_, environment, request_.may_speculate, not_inlinable};
    request_.loop ? Parser::parse_from_loop(builder, request_.method, *request_.loop)
                  : Parser::parse_method(builder, request_.method);
    graph_.order_blocks();
    validate("building");
  }

#define RUN(pass) run(pass, #pass)
  void optimize() {
    RUN(remove_redundant_phis);
    RUN(eliminate_loads);
    RUN(simplify);
    RUN(remove_redundant_phis);
    RUN(remove_dead_nodes);
    for (int round = 0; round < max_escape_rounds && options_.escape_analysis && RUN(replace_scalars); ++round) {
      RUN(remove_redundant_phis);
      RUN(eliminate_loads);
      RUN(simplify);
      RUN(remove_dead_nodes);
    }
    if (RUN(hoist_invariants)) {
      RUN(eliminate_loads);
      RUN(simplify);
    }
    RUN(remove_range_checks);
    RUN(hoist_bounds);
    RUN(remove_redundant_phis);
    RUN(convert_to_selects);
    RUN(vectorize_loops);
    RUN(remove_barriers);
  }
#undef RUN

  bool run(Changed (*pass)(Graph&), std::string_view name) {
    const Changed changed = pass(graph_);
    validate(name);
    return changed == Changed::yes;
  }

  void validate(std::string_view step) const {
    if (!debug_build && !options_.compiler.deoptimize_at_random) return;
    if (const auto fault = find_fault(graph_)) {
      fatal(
          fmt::format("{} broke the graph of {}: {}\n{}", step, request_.method.signature(), *fault, to_text(graph_)));
    }
  }

  Thread& self_;
  const Options& options_;
  const jit::OptimizationRequest& request_;
  Graph graph_;
  jit::Compilation compilation_;
  std::string listing_;
};

}  // namespace
}  // namespace insula::vm::opt

namespace insula::vm::jit {

std::variant<Compilation, Bailout> optimize(Thread& self, const OptimizationRequest& request) {
  for (std::vector<const Method*> not_inlinable;;) {
    try {
      return opt::Pipeline{self, request}.compile(not_inlinable);
    } catch (const opt::NotInlinable& callee) {
      not_inlinable.push_back(callee.method);
    } catch (const opt::Unsupported& unsupported) {
      return Bailout{unsupported.reason};
    }
  }
}

}  // namespace insula::vm::jit
