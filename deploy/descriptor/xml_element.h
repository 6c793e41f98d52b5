#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "deploy/descriptor/descriptor.h"
#include "deploy/descriptor/xml_entities.h"

namespace insula::descriptor {

class XmlFile;

// An element of a descriptor, or an absent one that has no children. Names are compared without their prefix and
// texts are trimmed. Whatever is wrong with it throws a DeployError that gives the file and the line.
class XmlElement {
 public:
  XmlElement(const XmlFile& file, pugi::xml_node node) : file_(&file), node_(node) {}

  explicit operator bool() const { return !node_.empty(); }
  std::string_view name() const;
  std::string text() const { return fill_in(literal_text()); }
  std::string literal_text() const;
  // Replaces ${name} and ${name:-default} with the file's properties. The rest is left to the app's frameworks.
  std::string fill_in(std::string_view text) const;
  std::string_view attribute(const char* name) const { return node_.attribute(name).value(); }
  std::map<std::string, std::string> attributes() const;
  // "WEB-INF/web.xml, line 7"
  std::string place() const;

  std::vector<XmlElement> children() const;
  std::vector<XmlElement> children(std::string_view name) const;
  XmlElement child(std::string_view name) const;

  // Of children.
  std::optional<std::string> text_of(std::string_view name) const;
  std::string required(std::string_view name) const;
  std::vector<std::string> texts_of(std::string_view name) const;
  std::vector<std::string> keywords_of(std::string_view name, std::initializer_list<std::string_view> allowed) const;
  // Nothing for an empty element too.
  template <typename Integer>
  std::optional<Integer> number_of(std::string_view name) const;

  [[noreturn]] void reject(const std::string& cause) const;

 private:
  const XmlFile* file_;
  pugi::xml_node node_;
};

class XmlFile {
 public:
  // Throws DeployError unless `bytes` are well-formed, in the encoding that they name. `properties` outlive it.
  XmlFile(std::string_view bytes, std::string origin, const TextMap& properties, const XmlHome& home);

  XmlElement root() const { return {*this, document_.document_element()}; }
  const std::string& doctype() const { return doctype_; }  // empty if it has none
  const std::string& origin() const { return origin_; }
  const TextMap& properties() const { return properties_; }
  std::string place(std::ptrdiff_t offset) const;
  [[noreturn]] void reject(std::ptrdiff_t offset, const std::string& cause) const;

 private:
  void load(std::string_view text);
  std::string decode(std::string_view bytes);  // to UTF-8, noting where its lines start

  std::string origin_;
  const TextMap& properties_;
  std::string doctype_;
  std::vector<std::ptrdiff_t> line_starts_;
  pugi::xml_document document_;
};

}  // namespace insula::descriptor
