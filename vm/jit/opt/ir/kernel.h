// The work of a `lanewise` node: the body of a loop over arrays, done for as many rounds at once as a vector has lanes.
#pragma once

#include "jit/opt/ir/node.h"

namespace insula::vm::opt {

struct Kernel {
  static constexpr unsigned vector_bytes = 32;
  static constexpr unsigned max_vectors = 15;
  static constexpr unsigned max_streams = 6;

  // The elements of an array from some index on. `input` is the node's input for the array, and the next is the index.
  struct Stream {
    Kind kind;
    std::uint8_t input;
  };

  // A vector with the node's input in every lane.
  struct Broadcast {
    std::uint8_t vector;
    std::uint8_t input;
  };

  // Vectors and streams go by their numbers.
  //   load_element    target = stream b, widened to the lanes
  //   store_element   stream b = a, cut to its kind
  //   narrow          target = a as a `kind`
  //   a shift         target = a by the count b
  //   any other       target = a op b, in lanes of `kind`
  struct Step {
    Op op;
    Kind kind;
    std::uint8_t target = 0;
    std::uint8_t a = 0;
    std::uint8_t b = 0;
  };

  unsigned lanes() const { return vector_bytes / lane_bytes; }

  unsigned lane_bytes;
  std::span<const Stream> streams;
  std::span<const Broadcast> broadcasts;
  // If the node has a value, the last step gathers it: in the end, its lanes are folded by its operation.
  std::span<const Step> steps;
};

}  // namespace insula::vm::opt
