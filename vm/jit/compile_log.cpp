#include "jit/compile_log.h"

#include <fmt/core.h>
#include <unistd.h>

#include <system_error>

#include "classfile/bytecode.h"

namespace insula::vm::jit {
namespace {

std::string_view tier_name(Tier tier) { return tier == Tier::baseline ? "baseline" : "optimized"; }

}  // namespace

std::string short_name(const Method& method) {
  return fmt::format("{}::{}", method.holder->external_name(), method.name());
}

CompileLog::CompileLog(const CompilerOptions& options) : prints_(options.print_compilation) {
  if (!options.perf_map) return;
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());  // perf looks nowhere else
  perf_map_.reset(std::fopen(path.c_str(), "we"));
  if (!perf_map_) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

void CompileLog::compiled(const MachineCode& code, const Method& method, std::optional<Bci> loop) {
  ++(code.tier == Tier::baseline ? baseline_methods_ : optimized_methods_);
  if (!prints_ && !perf_map_) return;
  const std::string at = loop ? fmt::format(" at {}", offset_of(*loop)) : "";
  print(tier_name(code.tier), method, fmt::format("{} bytes to {}{}", method.code().length, code.size, at));
  generated(code, fmt::format("{} [{}{}]", short_name(method), tier_name(code.tier), at));
}

void CompileLog::generated(const MachineCode& code, std::string_view name) {
  if (!perf_map_) return;
  fmt::print(perf_map_.get(), "{:x} {:x} {}\n", reinterpret_cast<std::uintptr_t>(code.begin), code.size, name);
  std::fflush(perf_map_.get());
}

void CompileLog::fell_back(Tier tier, const Method& method, std::string_view why) {
  ++fallbacks_;
  print(fmt::format("not {}", tier_name(tier)), method, why);
}

void CompileLog::discarded(const Method& method, std::string_view why) {
  ++discards_;
  print("discarded", method, why);
}

void CompileLog::trapped(const Method& method, Trap trap, const InlinedScope& where) {
  discarded(method, fmt::format("{} in {} at {}", name_of(trap), short_name(*where.method), offset_of(where.bci)));
}

void CompileLog::print(std::string_view event, const Method& method, std::string_view detail) const {
  if (!prints_) return;
  const std::chrono::duration<double> uptime = Clock::now() - start_;
  fmt::print("[jit] {:.3f}s {} {}: {}\n", uptime.count(), event, short_name(method), detail);
  std::fflush(stdout);
}

CompilerTotals CompileLog::totals() const { return {baseline_methods_, optimized_methods_, fallbacks_, discards_}; }

}  // namespace insula::vm::jit
