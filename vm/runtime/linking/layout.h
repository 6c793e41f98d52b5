// The parts of a class that follow from its image and its supertypes.
#pragma once

#include <span>
#include <vector>

#include "model/class.h"
#include "model/loader.h"

namespace insula::vm {

// Makes the fields and gives each its offset.
void lay_out_fields(Class& klass, std::span<const FieldInfo> injected);

// For the collector; follows any change to the class's Shape::layout.
void list_references(Class& klass);

// How many elements the class's two arrays of statics need.
struct StaticCounts {
  std::int32_t references = 0;
  std::int32_t primitives = 0;
};
StaticCounts count_statics(const Class& klass);

struct Vtable {
  std::vector<Method*> methods;
  const Method* overridden_final = nullptr;  // makes the class invalid
};
// Also decides how each of `methods` is dispatched. It runs before the class exists, whose size depends on it.
Vtable build_vtable(const ClassImage& image, std::span<Method> methods, Class* super, const Package& package);

void build_itable(Class& klass);

// `parent` is the superclass; for an array of references other than Object[], the array of its component's.
void build_display(Class& klass, const Class* parent);

}  // namespace insula::vm
