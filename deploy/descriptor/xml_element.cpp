#include "deploy/descriptor/xml_element.h"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>

#include "deploy/deploy_error.h"

namespace insula::descriptor {
namespace {

// The encoding that a file's first bytes or its declaration name (XML 1.0, appendix F). A byte order mark wins.
std::string encoding_of(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with(std::string_view("<\0", 2))) return "UTF-16LE";
  if (text.starts_with("\xFE\xFF") || text.starts_with(std::string_view("\0<", 2))) return "UTF-16BE";
  const std::string_view declaration = text.starts_with("<?xml") ? text.substr(0, text.find("?>")) : "";
  const std::size_t quote = declaration.find_first_of("\"'", declaration.find("encoding"));
  if (quote == std::string_view::npos) return "UTF-8";
  const std::string_view rest = declaration.substr(quote + 1);
  const std::string name = boost::to_upper_copy(std::string(rest.substr(0, rest.find_first_of("\"'/"))));
  if (name.empty() || name.starts_with("UTF-16")) return "UTF-8";  // saved anew, by an editor that knows no XML
  return name == "SHIFT_JIS" ? "CP932" : name;                     // iconv's own has no backslash
}

}  // namespace

std::string XmlFile::decode(std::string_view bytes) {
  const std::string encoding = encoding_of(bytes);
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    reject(0, fmt::format("the encoding {:?} is unknown", encoding));
  std::string text(4 * bytes.size(), '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  for (std::ptrdiff_t at = 0; at < std::ssize(text); ++at) {
    if (text[at] == '\n') line_starts_.push_back(at + 1);
  }
  if (in_left > 0) {
    reject(std::ssize(text), fmt::format("the text is not {}; save it as that, or declare its encoding", encoding));
  }
  return text;
}

XmlFile::XmlFile(std::string_view bytes, std::string origin, const TextMap& properties, const XmlHome& home)
    : origin_(std::move(origin)), properties_(properties) {
  const std::string text = decode(bytes);
  load(text);
  for (const pugi::xml_node node : document_.children()) {
    if (node.type() == pugi::node_doctype) doctype_ = node.value();
  }
  if (doctype_.find("<!ENTITY") == std::string::npos) return;

  ExpandedXml expanded = expand_entities(text, home);
  line_starts_ = std::move(expanded.line_starts);
  if (!expanded.fault.empty()) reject(std::ssize(expanded.text), expanded.fault);
  load(expanded.text);
}

void XmlFile::load(std::string_view text) {
  const pugi::xml_parse_result result =
      document_.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_doctype, pugi::encoding_utf8);
  if (!result) reject(result.offset, fmt::format("the XML is not well-formed: {}", result.description()));
}

std::string XmlFile::place(std::ptrdiff_t offset) const {
  return fmt::format("{}, line {}", origin_, std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin() + 1);
}

void XmlFile::reject(std::ptrdiff_t offset, const std::string& cause) const {
  throw DeployError(DeployError::Kind::bad_bundle, fmt::format("{}: {}", place(offset), cause),
                    "Correct the descriptor and deploy again.");
}

std::string_view XmlElement::name() const {
  const std::string_view qualified = node_.name();
  return qualified.substr(qualified.find(':') + 1);
}

std::string XmlElement::fill_in(std::string_view text) const {
  std::string filled;
  for (std::size_t start = text.find("${"), end; (end = text.find('}', start)) != std::string_view::npos;
       start = text.find("${")) {
    const std::string_view inside = text.substr(start + 2, end - start - 2);
    const std::size_t mark = inside.find(":-");
    filled += text.substr(0, start);
    if (const auto found = file_->properties().find(std::string(inside.substr(0, mark)));
        found != file_->properties().end()) {
      filled += found->second;
    } else {
      filled += mark == std::string_view::npos ? text.substr(start, end + 1 - start) : inside.substr(mark + 2);
    }
    text.remove_prefix(end + 1);
  }
  return filled += text;
}

std::string XmlElement::literal_text() const {
  std::string text;
  for (const pugi::xml_node piece : node_.children()) {
    if (piece.type() == pugi::node_pcdata || piece.type() == pugi::node_cdata) text += piece.value();
  }
  return boost::trim_copy(text);
}

std::map<std::string, std::string> XmlElement::attributes() const {
  std::map<std::string, std::string> all;
  for (const pugi::xml_attribute each : node_.attributes()) all[each.name()] = each.value();
  return all;
}

std::string XmlElement::place() const { return file_->place(node_.offset_debug()); }

std::vector<XmlElement> XmlElement::children() const {
  std::vector<XmlElement> elements;
  for (const pugi::xml_node node : node_.children()) {
    if (node.type() == pugi::node_element) elements.emplace_back(*file_, node);
  }
  return elements;
}

std::vector<XmlElement> XmlElement::children(std::string_view name) const {
  std::vector<XmlElement> elements = children();
  std::erase_if(elements, [&](const XmlElement& each) { return each.name() != name; });
  return elements;
}

XmlElement XmlElement::child(std::string_view name) const {
  const std::vector<XmlElement> elements = children(name);
  return elements.empty() ? XmlElement(*file_, {}) : elements.front();
}

std::optional<std::string> XmlElement::text_of(std::string_view name) const {
  const XmlElement element = child(name);
  return element ? std::optional(element.text()) : std::nullopt;
}

std::string XmlElement::required(std::string_view name) const {
  std::string text = child(name).text();
  if (text.empty()) reject(fmt::format("<{}> needs a <{}>", this->name(), name));
  return text;
}

std::vector<std::string> XmlElement::texts_of(std::string_view name) const {
  std::vector<std::string> texts;
  for (const XmlElement& element : children(name)) texts.push_back(element.text());
  return texts;
}

std::vector<std::string> XmlElement::keywords_of(std::string_view name,
                                                 std::initializer_list<std::string_view> allowed) const {
  std::vector<std::string> keywords;
  for (const XmlElement& element : children(name)) {
    keywords.push_back(boost::to_upper_copy(element.text()));
    if (std::ranges::find(allowed, keywords.back()) == allowed.end()) {
      element.reject(fmt::format("<{}> is \"{}\", and not one of {}", name, element.text(), fmt::join(allowed, ", ")));
    }
  }
  return keywords;
}

template <typename Integer>
std::optional<Integer> XmlElement::number_of(std::string_view name) const {
  const std::string text = child(name).text();
  if (text.empty()) return std::nullopt;
  Integer number = 0;
  const auto [end, error] = std::from_chars(&text[text.starts_with('+') ? 1 : 0], text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) {
    child(name).reject(fmt::format("<{}> is \"{}\", which is not a whole number in range", name, text));
  }
  return number;
}

template std::optional<int> XmlElement::number_of(std::string_view) const;
template std::optional<std::int64_t> XmlElement::number_of(std::string_view) const;

void XmlElement::reject(const std::string& cause) const { file_->reject(node_.offset_debug(), cause); }

}  // namespace insula::descriptor
