#pragma once

#include "heap/roots.h"

namespace insula::vm {

// Shows `action` each object that is visited as a root.
template <class Action>
class RootCallback final : public RootVisitor {
 public:
  explicit RootCallback(Action action) : action_(action) {}

  void visit(Ref& slot) override {
    if (slot != Ref::null) action_(decode(slot));
  }
  void visit(Arena&) override {}

 private:
  Action action_;
};

}  // namespace insula::vm
