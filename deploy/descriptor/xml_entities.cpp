#include "deploy/descriptor/xml_entities.h"

#define XML_DTD  // the header declares the limit on expansion only then
#include <expat.h>
#include <fmt/format.h>

#include <filesystem>
#include <memory>
#include <utility>

namespace insula::descriptor {
namespace {

// Real descriptors have a dozen entities and some tens of kilobytes. Expat recurses once for each nested entity.
constexpr int max_entities = 500;
constexpr int max_file_depth = 8;
constexpr std::size_t max_expanded_bytes = 8 << 20;

using Parser = std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)>;

class Expander {
 public:
  explicit Expander(const XmlHome& home) : home_(home) {}

  ExpandedXml run(std::string_view text) && {
    XML_Parser parser = main_.get();
    XML_SetUserData(parser, this);
    XML_SetBase(parser, home_.entry.c_str());
    XML_SetParamEntityParsing(parser, XML_PARAM_ENTITY_PARSING_ALWAYS);
    XML_SetBillionLaughsAttackProtectionActivationThreshold(parser, max_expanded_bytes);
    XML_SetBillionLaughsAttackProtectionMaximumAmplification(parser, 1.0F);
    XML_SetStartElementHandler(parser, callback<&Expander::open_element>);
    XML_SetEndElementHandler(parser, callback<&Expander::close_element>);
    XML_SetCharacterDataHandler(parser, callback<&Expander::add_text>);
    XML_SetEntityDeclHandler(parser, [](void* self, auto...) { callback<&Expander::count_entity>(self); });
    XML_SetSkippedEntityHandler(parser, callback<&Expander::miss_entity>);
    XML_SetExternalEntityRefHandler(parser, [](XML_Parser from, auto context, auto base, auto name, auto) {
      callback<&Expander::include>(XML_GetUserData(from), context, base, name);
      return static_cast<int>(static_cast<Expander*>(XML_GetUserData(from))->result_.fault.empty());
    });
    parse(parser, text, "the XML");
    catch_up();
    return std::move(result_);
  }

 private:
  // No exception may pass through Expat.
  template <auto method, typename... Arguments>
  static void callback(void* data, Arguments... arguments) {
    Expander& self = *static_cast<Expander*>(data);
    try {
      if (self.result_.fault.empty()) (self.*method)(arguments...);
    } catch (const std::exception& error) {
      self.result_.fault = error.what();
    }
    if (!self.result_.fault.empty()) XML_StopParser(self.current_, XML_FALSE);
  }

  void parse(XML_Parser parser, std::string_view text, std::string_view what) {
    XML_Parser outer = std::exchange(current_, parser);
    const XML_Status status = XML_Parse(parser, text.data(), static_cast<int>(text.size()), XML_TRUE);
    current_ = outer;
    if (status == XML_STATUS_OK || !result_.fault.empty()) return;
    const XML_Error error = XML_GetErrorCode(parser);
    result_.fault = error == XML_ERROR_AMPLIFICATION_LIMIT_BREACH
                        ? too_large()
                        : fmt::format("{} is not well-formed: {}", what, XML_ErrorString(error));
  }

  static std::string too_large() { return fmt::format("it expands to more than {} MiB", max_expanded_bytes >> 20); }

  // `context` is null for a part of the DTD. Those elsewhere are the standard ones, which declare no entity.
  void include(const char* context, const char* base, const char* name) {
    const std::string entry = (std::filesystem::path(base).parent_path() / name).lexically_normal();
    const bool is_inside = home_.source != nullptr && !entry.starts_with('/') && !entry.starts_with("..") &&
                           entry.find(':') == std::string::npos;
    const std::optional<std::string> text = is_inside ? home_.source->read(entry) : std::nullopt;
    if (!text) {
      if (context != nullptr) result_.fault = fmt::format("the entity \"{}\" is not a file in the bundle", name);
    } else if (file_depth_ == max_file_depth) {
      result_.fault = fmt::format("more than {} files include each other", max_file_depth);
    } else {
      const Parser inner(XML_ExternalEntityParserCreate(current_, context, nullptr), XML_ParserFree);
      if (!inner) throw std::bad_alloc();
      XML_SetBase(inner.get(), entry.c_str());
      ++file_depth_;
      parse(inner.get(), *text, entry);
      --file_depth_;
    }
  }

  void count_entity() {
    if (++entities_ > max_entities) result_.fault = fmt::format("it declares more than {} entities", max_entities);
  }

  // Ignoring it could drop a part of the descriptor, a security constraint among them.
  void miss_entity(const char* name, int /*is_parameter*/) {
    result_.fault = fmt::format("the entity \"{}\" is not declared", name);
  }

  void open_element(const char* name, const char** attributes) {
    catch_up();
    result_.text += fmt::format("<{}", name);
    for (; *attributes != nullptr; attributes += 2) {
      result_.text += fmt::format(" {}='", attributes[0]);
      escape(attributes[1]);
      result_.text += '\'';
    }
    result_.text += '>';
  }

  void close_element(const char* name) { result_.text += fmt::format("</{}>", name); }

  void add_text(const char* text, int length) { escape({text, static_cast<std::size_t>(length)}); }

  // A DTD's default attributes grow the text too, and Expat does not count them.
  void escape(std::string_view text) {
    for (const char each : text) {
      if (each == '<' || each == '&' || each == '\'') {
        result_.text += fmt::format("&#{};", static_cast<int>(each));
      } else {
        result_.text += each;
      }
    }
    if (result_.text.size() > max_expanded_bytes) throw std::length_error(too_large());
  }

  // What an entity holds is on the line of its reference.
  void catch_up() { result_.line_starts.resize(XML_GetCurrentLineNumber(main_.get()) - 1, std::ssize(result_.text)); }

  const XmlHome& home_;
  const Parser main_{XML_ParserCreate("UTF-8"), XML_ParserFree};
  XML_Parser current_ = nullptr;
  int entities_ = 0;
  int file_depth_ = 0;
  ExpandedXml result_;
};

}  // namespace

ExpandedXml expand_entities(std::string_view text, const XmlHome& home) { return Expander(home).run(text); }

}  // namespace insula::descriptor
