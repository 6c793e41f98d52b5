#include "graph_reader.h"

#include <gtest/gtest.h>

#include <deque>
#include <sstream>

#include "jit/opt/analysis/simplifier.h"
#include "jit/opt/ir/text.h"
#include "jit/opt/ir/validator.h"
#include "model/metaspace.h"

namespace insula::vm::opt {
namespace {

class ToyClasses {
 public:
  ToyClasses() {
    Class& object = add("Object", nullptr);
    Class& a = add("A", &object);
    add("B", &a);
    add("C", &object);
    Class& ints = add("[I", &object);
    ints.layout = Shape::Layout::primitive_array;
    ints.component = &add("int", nullptr);
    ints.component->kind = Kind::int_;
    for (const char* name : {"x", "y", "next", "id", "flag"}) {
      FieldInfo& info = arena_.make<FieldInfo>();
      info.name = name;
      const auto offset = static_cast<std::uint32_t>(Object::header_size + 4 * fields.size());
      fields[name] = {
          .holder = &a, .info = &info, .offset = offset, .kind = info.name == "next" ? Kind::reference : Kind::int_};
    }
  }

  std::map<std::string, Class*> classes;
  std::map<std::string, Field> fields;

 private:
  Class& add(const char* name, const Class* super) {
    Class& klass = *new (arena_.allocate_shape(sizeof(Class))) Class;
    klass.name = name;
    if (super != nullptr) std::tie(klass.display, klass.depth) = std::pair{super->display, super->depth + 1};
    klass.display[klass.depth] = klass.id();
    klass.in_display = true;
    return *(classes[name] = &klass);
  }

  Tenant tenant_{TenantId::system, "system"};
  Metaspace metaspace_;
  Arena& arena_ = metaspace_.create_arena(tenant_);
};

const ToyClasses& toys() {
  static const ToyClasses classes;
  return classes;
}

// The first enumerator with that name.
template <class Enum, class Name>
Enum named(std::string_view word, Enum last, Name name) {
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (name(static_cast<Enum>(i)) == word) return static_cast<Enum>(i);
  }
  throw std::invalid_argument{"unknown word: " + std::string{word}};
}

Type type_named(std::string_view word) {
  return named(word, Type::ref, [](Type type) { return type_names[static_cast<int>(type)]; });
}

// Without the marked lines of one kind, and without the marks.
std::vector<std::string> lines_without(char mark, std::string_view text) {
  std::vector<std::string> lines;
  std::istringstream stream{std::string{text}};
  for (std::string line; std::getline(stream, line);) {
    const std::size_t first = line.find_first_not_of(' ');
    if (first != std::string::npos && line[first] != mark) lines.push_back(line.substr(line.find_first_not_of(" +-")));
  }
  return lines;
}

}  // namespace

// Of one line. Commas count as spaces, and brackets as words, but for the one that starts an array's name.
class TextGraph::Words {
 public:
  explicit Words(std::string_view line) {
    std::string spaced;
    for (std::size_t i = 0; i < line.size(); ++i) {
      const bool is_apart =
          std::string_view{"():[];"}.find(line[i]) != std::string_view::npos && line.substr(i, 2) != "[I";
      spaced += line[i] == ',' ? " " : is_apart ? std::string{' ', line[i], ' '} : std::string{line[i]};
    }
    std::istringstream stream{spaced};
    for (std::string word; stream >> word;) words_.push_back(word);
  }

  std::string peek(std::size_t ahead = 0) const { return ahead < words_.size() ? words_[ahead] : ""; }
  std::string take() {
    std::string word = words_.at(0);
    words_.pop_front();
    return word;
  }
  bool skip(std::string_view word) { return peek() == word && !take().empty(); }

 private:
  std::deque<std::string> words_;
};

TextGraph::TextGraph(std::string_view text) {
  for (const std::string& line : lines_without('+', text)) {
    Words words{line};
    line.substr(0, line.find(" ;")).ends_with(':') ? read_block_header(words) : read_node(words);
  }
  for (const auto& [block, edges] : phi_inputs_) {
    for (std::size_t i = 0; i < block->phis.size(); ++i) {
      block->phis[i]->inputs = graph.make_array<Node*>(edges.size());
      std::ranges::transform(edges, block->phis[i]->inputs.begin(), [&](const auto& inputs) { return inputs.at(i); });
    }
  }
  graph.order_blocks();
}

Node& TextGraph::node(const std::string& name) { return *nodes_.at(name); }

Block& TextGraph::block(const std::string& name) {
  Block*& block = blocks_[name];
  if (block == nullptr) block = blocks_.size() == 1 ? &graph.entry() : &graph.new_block(1);
  return *block;
}

void TextGraph::read_block_header(Words& words) {
  current_ = &block(words.take());
  if (words.skip("(")) {
    while (!words.skip(")")) {
      const std::string name = words.take();
      words.skip(":");
      nodes_[name] = &graph.add_phi(*current_, type_named(words.take()), {});
    }
  }
  words.skip(":");
  if (words.skip(";")) current_->frequency = std::stof(words.take());
}

void TextGraph::read_node(Words& words) {
  Node& node = graph.node(Op::pin, Type::none);
  if (words.peek(1) == ":") {
    nodes_[words.take()] = &node;
    words.skip(":");
    if (words.peek(1) == "=") node.type = type_named(words.take());
    words.skip("=");
  }
  node.op = named(words.take(), Op::trap, [](Op op) { return name_of(op); });
  read_detail(words, node);
  if (!node.is(Op::jump)) node.inputs = graph.copy(read_values(words));
  if (node.is(Op::jump) || words.skip("->")) read_targets(words);
  if (node.is(Op::guard) || node.is(Op::trap))
    node.trap = named(words.take(), Trap::other, [](Trap trap) { return name_of(trap); });
  if (words.peek().starts_with('@')) node.anchor = value(words.take().substr(1));
  if (words.skip("[")) read_state(words, node);
  infer_facts(node);
  current_->append(node);
}

void TextGraph::read_detail(Words& words, Node& node) {
  if (node.has(trait::tests)) {
    node.condition =
        named(words.take(), Condition::below_eq, [](Condition c) { return condition_names[static_cast<int>(c)]; });
  } else if (node.is(Op::parameter)) {
    node.immediate = std::stoi(words.take());
  } else if (node.is(Op::new_instance)) {
    node.klass = toys().classes.at(words.take());
  } else if (node.is(Op::refine)) {
    const std::string facts = words.take();
    const std::size_t name = facts.find_first_not_of("!?=");
    node.facts = {name != std::string::npos ? toys().classes.at(facts.substr(name)) : nullptr, name == 2,
                  facts.starts_with('!')};
  } else if (node.is(Op::load_field) || node.is(Op::store_field)) {
    node.field = &toys().fields.at(words.take().substr(1));
    node.kind = node.field->kind;
    node.immediate = node.field->offset;
    node.is_immutable = node.field->name() == "id";
    node.is_volatile = node.field->name() == "flag" && node.is(Op::load_field);
    node.needs_barrier = node.kind == Kind::reference && node.is(Op::store_field);
  } else if (node.is(Op::load_element) || node.is(Op::store_element) || node.is(Op::narrow)) {
    node.kind = named(words.take(), Kind::reference, [](Kind kind) { return name_of(kind); });
    node.immediate = node.is(Op::narrow) ? 0 : Object::elements_offset;
  }
}

void TextGraph::read_targets(Words& words) {
  while (!words.peek().empty() && words.peek() != "[") {
    Block& target = block(words.take());
    current_->add_successor(target);
    if (words.skip("(")) phi_inputs_[&target].push_back(read_values(words));
    words.skip(")");
  }
}

void TextGraph::read_state(Words& words, Node& node) {
  std::vector<Node*> values = read_values(words);
  const std::vector<Node*> locks = words.skip("locks") ? read_values(words) : std::vector<Node*>{};
  values.insert(values.end(), locks.begin(), locks.end());
  node.state = &graph.make<FrameState>();
  node.state->values = graph.copy(values);
  node.state->lock_count = locks.size();
}

std::vector<Node*> TextGraph::read_values(Words& words) {
  std::vector<Node*> values;
  for (; Node* next = value(words.peek()); words.take()) values.push_back(next);
  return values;
}

// Null if the word is no value.
Node* TextGraph::value(const std::string& word) {
  if (word == "null") return graph.null();
  if (word == "pin") return graph.pin();
  if (word.starts_with('#')) return graph.class_id(*toys().classes.at(word.substr(1)));
  if (!word.empty() && word.find_first_not_of("-0123456789L") == std::string::npos) {
    return graph.constant(word.ends_with('L') ? Type::long_ : Type::int_, std::stoll(word));
  }
  return nodes_.contains(word) ? nodes_[word] : nullptr;
}

std::string TextGraph::text() {
  int unnamed = 0;
  const auto name_in = [](const auto& names, const void* thing) {
    const auto found = std::ranges::find_if(names, [&](const auto& entry) { return entry.second == thing; });
    return found != names.end() ? found->first : "";
  };
  graph.for_each_node([&](Node& node) {
    if ((node.type != Type::none || node.is(Op::guard)) && name_in(nodes_, &node).empty())
      nodes_["t" + std::to_string(unnamed++)] = &node;
  });
  const auto node_name = [&](const Node& node) { return name_in(nodes_, &node); };
  const auto block_name = [&](const Block& block) { return name_in(blocks_, &block); };
  return to_text(graph, {node_name, block_name});
}

void expect_pass(Changed (*pass)(Graph&), std::string_view text) {
  const auto joined = [](const std::vector<std::string>& lines) {
    std::string all;
    for (const std::string& line : lines) all += line.substr(0, line.find(" ;")) + '\n';
    return all;
  };
  TextGraph subject{text};
  ASSERT_EQ(find_fault(subject.graph), std::nullopt);
  const Changed changed = pass(subject.graph);
  ASSERT_EQ(find_fault(subject.graph), std::nullopt);
  EXPECT_EQ(joined(lines_without('-', subject.text())), joined(lines_without('-', text)));
  EXPECT_EQ(changed == Changed::yes, lines_without('-', text) != lines_without('+', text));
}

}  // namespace insula::vm::opt
