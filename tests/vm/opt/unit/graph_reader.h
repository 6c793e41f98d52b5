// Reads the text of ir/text.h back into a graph. It knows these classes:
//
//   A { int x, y; ref next; final int id; volatile int flag }    B extends A    C    [I
#pragma once

#include <map>
#include <string>

#include "jit/opt/passes/passes.h"

namespace insula::vm::opt {

class TextGraph {
 public:
  explicit TextGraph(std::string_view text);

  Graph graph;

  // Nodes that the text did not name are t0, t1 and so on.
  std::string text();
  Node& node(const std::string& name);

 private:
  class Words;

  Block& block(const std::string& name);
  void read_block_header(Words& words);
  void read_node(Words& words);
  void read_detail(Words& words, Node& node);
  void read_targets(Words& words);
  void read_state(Words& words, Node& node);
  std::vector<Node*> read_values(Words& words);
  Node* value(const std::string& word);

  std::map<std::string, Node*> nodes_;
  std::map<std::string, Block*> blocks_;
  std::map<const Block*, std::vector<std::vector<Node*>>> phi_inputs_;  // by predecessor
  Block* current_ = nullptr;
};

// Lines that start with "-" are those that the pass must delete, and lines with "+" those that it must add.
void expect_pass(Changed (*pass)(Graph&), std::string_view text);

}  // namespace insula::vm::opt
