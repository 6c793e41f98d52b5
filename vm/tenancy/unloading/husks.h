#pragma once

#include <unordered_map>

#include "runtime/vm.h"
#include "tenancy/app.h"

namespace insula::vm {

// A husk stands in for a class of an app that is gone: the same name, layout and supertypes, and no code. hashCode,
// equals and toString are Object's, void methods return, and the others throw IllegalStateException.
//
// Each has a tiny arena of the system's, so that the next marking frees all but those that something still points at.
// For a stopped world.
class Husks {
 public:
  Husks(Vm& vm, const App& app) : vm_(vm), app_(app) {}

  // What is not the app's stands for itself.
  Class& of(Class& klass);
  Method& of(Method& method);
  Field& of(Field& field);
  Loader& of(Loader& loader);

  // Due once every class of the app has its husk.
  void finish();

 private:
  void copy_members(const Class& klass, Class& husk);
  void copy_supertypes(const Class& klass, Class& husk);
  void resolve_enclosing_classes(const Class& klass, Class& husk);
  Class& kept_by(Class& husk, Class& other);

  Vm& vm_;
  const App& app_;
  std::unordered_map<const Class*, Class*> classes_;
  std::unordered_map<const Loader*, Loader*> loaders_;
};

}  // namespace insula::vm
