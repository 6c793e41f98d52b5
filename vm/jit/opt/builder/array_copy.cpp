// Most copies are a few bytes of a string, and cost less than finding out what arrays they are between. Where the graph
// knows that, it makes the checks itself, and many of them fold.
#include "jit/opt/builder/intrinsics.h"

namespace insula::vm::opt {

Node* Intrinsics::copy_array() {
  Class* klass = argument(0)->facts.klass;
  if (klass == nullptr || klass->layout != Shape::Layout::primitive_array || argument(2)->facts.klass != klass ||
      !may_guard()) {
    return nullptr;
  }
  Node* zero = graph_.int_constant(0);
  Node* count = argument(4);
  Node* signs = zero;
  for (Node* number : {argument(1), argument(3), count}) {
    if (builder_.decide({Condition::ge, number, zero}) != true) signs = builder_.binary(Op::or_, signs, number);
  }
  guard({Condition::ge, signs, zero});
  for (const std::size_t array : {0, 2}) {
    Node* room = builder_.binary(Op::sub, builder_.length_of(non_null(array)), argument(array + 1));
    guard({Condition::le, count, room});
  }
  parser_.call_routine(jit::unchecked_copy_routine(*klass), Type::none,
                       std::array{argument(0), argument(1), argument(2), argument(3), count});
  return nothing();
}

}  // namespace insula::vm::opt
