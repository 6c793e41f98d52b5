// Runs all of vm/classfile on any bytes. The property tests and the fuzzers share it; a broken invariant aborts.
#pragma once

#include <memory>
#include <vector>

#include "classfile/annotations.h"
#include "classfile/attributes.h"
#include "classfile/flow/flow_graph.h"
#include "classfile/reference_maps.h"
#include "classfile/verifier/verdict.h"
#include "support/check.h"

namespace insula::vm::test {

// Null if the parser refuses the bytes.
inline std::unique_ptr<ClassImage> parse_and_read_attributes(std::vector<std::uint8_t> bytes, Trust trust) {
  std::unique_ptr<ClassImage> result;
  try {
    result = parse_class(std::move(bytes), trust);
  } catch (const MalformedClass&) {
    return nullptr;
  }
  const ClassImage& image = *result;
  const auto check_class = [&](std::uint16_t index) { INSULA_CHECK(image.constants.tag(index) == Tag::class_); };
  const auto read_common = [&](Attributes of) {
    generic_signature(image, of);
    visible_annotations(image, of);
  };

  read_common(image.attributes);
  source_file(image);
  check_class(nest_host(image).value_or(image.this_class));
  for (const std::uint16_t member : nest_members(image)) check_class(member);
  for (const std::uint16_t subclass : permitted_subclasses(image).value_or(std::vector<std::uint16_t>{}))
    check_class(subclass);
  for (const InnerClass& entry : inner_classes(image)) check_class(entry.inner);
  if (const auto enclosing = enclosing_method(image)) check_class(enclosing->holder);
  for (const RecordComponent& component : record_components(image).value_or(std::vector<RecordComponent>{})) {
    read_common(component.attributes);
  }
  for (const FieldInfo& field : image.fields) read_common(field.attributes);
  for (const MethodInfo& method : image.methods) {
    read_common(method.attributes);
    for (const std::uint16_t exception : declared_exceptions(image, method)) check_class(exception);
    method_parameters(image, method);
    line_number(image, method, Bci{0});
    local_variable_name(image, method, 0, Bci{0});
  }
  return result;
}

// The collector and the compilers rely on this much of a verified method.
inline void check_flow(const ClassImage& image, const MethodInfo& method) {
  const Code& code = method.code;
  const FlowGraph graph{image.constants, code};
  const auto depths = stack_depths(image.constants, code, graph);
  for (const auto& depth : depths) INSULA_CHECK(depth.value_or(0) <= code.max_stack);
  for (std::uint32_t block = 0; block < graph.blocks().size(); ++block) {
    const Bci bci = graph.blocks()[block].begin;
    const auto read_slot = [&](unsigned slot) {
      for (const ReturnAddress& address : graph.shape_at_entry(block).addresses) {
        if (address.slot == slot) return offset_of(address.target);
      }
      return 0U;
    };
    const unsigned filled = block == 0 ? method.argument_slots : code.max_locals + *depths[offset_of(bci)];
    for_each_reference_slot(image, method, bci, read_slot, [&](unsigned slot) { INSULA_CHECK(slot < filled); });
  }
}

// Whether the class passes, its assumptions aside.
inline bool verify_and_map(const ClassImage& image) {
  if (const auto& failure = verdict_of(image).failure) {
    const Verdict* fallback = fallback_verdict_of(image, *failure);
    if (fallback == nullptr || fallback->failure) return false;
  }
  for (const MethodInfo& method : image.methods) {
    if (method.code.bytes != nullptr) check_flow(image, method);
  }
  return true;
}

}  // namespace insula::vm::test
