#include "classfile/verifier/verdict.h"

#include "classfile/verifier/passes.h"
#include "classfile/versions.h"

namespace insula::vm {
namespace {

using Flaw = VerifyFailure::Flaw;
using VerifierPass = void (*)(TypeSystem&, const MethodInfo&);

std::unique_ptr<Verdict> verify_methods(const ClassImage& image, Naming naming, VerifierPass pass) {
  auto verdict = std::make_unique<Verdict>();
  TypeSystem types{image, naming, verdict->assumptions};
  for (std::size_t index = 0; index < image.methods.size() && !verdict->failure; ++index) {
    const MethodInfo& method = image.methods[index];
    if (method.code.bytes == nullptr) continue;
    const auto fail = [&](const BadCode& cause, Flaw flaw) {
      const std::string place = describe_place(image, method, cause.bci() ? cause.bci() : types.bci());
      verdict->failure = {flaw, fmt::format("{}, in {}", cause.what(), place)};
    };
    try {
      types.begin_method(index);
      pass(types, method);
    } catch (const BadStackMap& cause) {
      fail(cause, Flaw::malformed_stack_map);
    } catch (const BadTable& cause) {
      fail(cause, Flaw::misfit_table);
    } catch (const BadCode& cause) {
      fail(cause, Flaw::unsafe_code);
    }
  }
  verdict->assumptions.shrink_to_fit();
  return verdict;
}

}  // namespace

const Verdict& verdict_of(const ClassImage& image, Naming naming) {
  const VerifierPass pass = image.major_version >= class_version::java_6 ? check_types : infer_types;
  return image.verdict.get([&] { return verify_methods(image, naming, pass); });
}

const Verdict* fallback_verdict_of(const ClassImage& image, const VerifyFailure& failure, Naming naming) {
  if (image.major_version != class_version::java_6 || failure.flaw == Flaw::malformed_stack_map) return nullptr;
  return &verdict_of(image, naming).fallback.get([&] { return verify_methods(image, naming, infer_types); });
}

std::string describe_place(const ClassImage& image, const MethodInfo& method, std::optional<Bci> bci) {
  std::string place = source_signature(image.name, method.name, method.descriptor);
  if (!bci) return place;
  const std::uint8_t opcode = method.code.bytes[offset_of(*bci)];
  const std::string_view name = opcode < opcode_count ? info(Opcode{opcode}).name : "no opcode";
  return fmt::format("{} at offset {} ({})", place, offset_of(*bci), name);
}

}  // namespace insula::vm
