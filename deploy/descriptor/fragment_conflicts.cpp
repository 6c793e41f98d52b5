#include "deploy/descriptor/fragment_conflicts.h"

#include <fmt/format.h>

#include "deploy/deploy_error.h"

namespace insula::descriptor {
namespace {

// Each setting that can have only one value, named as a message names it.
class SingleSettings {
 public:
  explicit SingleSettings(const Descriptor& file) {
    for (const Servlet& servlet : file.servlets) {
      const std::string owner = fmt::format(" of the servlet \"{}\"", servlet.name);
      add_component(servlet, owner);
      add("<jsp-file>" + owner, servlet.jsp_file);
      add("<load-on-startup>" + owner, servlet.load_on_startup);
      add("<enabled>" + owner, servlet.enabled);
    }
    for (const Component& filter : file.filters)
      add_component(filter, fmt::format(" of the filter \"{}\"", filter.name));
    for (const EnvEntry& entry : file.environment) add(fmt::format("the <env-entry> \"{}\"", entry.name), entry.value);
    add_each("the <context-param>", file.context_parameters);
    add_each("the <mime-mapping> for", file.media_types);
    add_each("the encoding of the locale", file.locale_encodings);
    add_each("the <error-page> for", file.error_pages);
    add_each("the <taglib>", file.taglibs);
    add_each("the session cookie's attribute", file.session_cookie_attributes);
    add("the session cookie's name", file.session_cookie_name);
    add("<session-timeout>", file.session_timeout_minutes);
    add("<tracking-mode>",
        fmt::to_string(fmt::join(std::set(file.session_tracking.begin(), file.session_tracking.end()), ", ")));
    add("<request-character-encoding>", file.request_encoding);
    add("<response-character-encoding>", file.response_encoding);
  }

  TextMap values;

 private:
  void add(const std::string& what, const std::string& value) {
    if (!value.empty()) values[what] = value;
  }

  template <typename T>
  void add(const std::string& what, const std::optional<T>& value) {
    if (value) values[what] = fmt::to_string(*value);
  }

  void add_each(std::string_view what, const TextMap& settings, std::string_view owner = "") {
    for (const auto& [name, value] : settings) values[fmt::format("{} \"{}\"{}", what, name, owner)] = value;
  }

  void add_component(const Component& component, const std::string& owner) {
    add("the class" + owner, component.class_name);
    add("<async-supported>" + owner, component.async);
    add_each("the <init-param>", component.parameters, owner);
  }
};

}  // namespace

FragmentConflicts::FragmentConflicts(const Descriptor& web_xml) : settled_(SingleSettings(web_xml).values) {}

void FragmentConflicts::check(const Descriptor& fragment) {
  for (const auto& [what, value] : SingleSettings(fragment).values) {
    const Choice& first = chosen_.try_emplace(what, Choice{value, fragment.origin}).first->second;
    if (first.value == value || settled_.contains(what)) continue;
    throw DeployError(
        DeployError::Kind::bad_bundle,
        fmt::format(R"({} is "{}" in {}, and "{}" in {})", what, first.value, first.origin, value, fragment.origin),
        "Settle it in WEB-INF/web.xml.");
  }
}

}  // namespace insula::descriptor
