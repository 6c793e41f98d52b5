#include "deploy/descriptor/web_xml.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>

#include "deploy/descriptor/xml_element.h"

namespace insula::descriptor {
namespace {

// Tomcat refuses no text for a flag, so WARs have empty ones, and placeholders that their build did not fill in.
std::optional<bool> read_flag(const XmlElement& element, Descriptor& into, bool otherwise = false) {
  if (!element) return std::nullopt;
  const std::string text = boost::to_lower_copy(element.text());
  if (text == "true" || text == "yes" || text == "1") return true;
  if (text == "false" || text == "no" || text == "0") return false;
  into.warnings.insert(
      fmt::format("{}: <{}> is \"{}\", and counts as {}", element.place(), element.name(), element.text(), otherwise));
  return otherwise;
}

// Of two with one name, Tomcat takes the first <init-param> but the last <context-param>.
void read_parameter(const XmlElement& element, TextMap& into) {
  const std::string name = element.child("param-name").text();
  if (name.empty()) return;
  if (element.name() == "context-param") into.erase(name);
  into.emplace(name, element.text_of("param-value").value_or(""));
}

// `kind` is "servlet" or "filter", and begins the names of the children.
template <typename T>
T& read_component(const XmlElement& element, const std::string& kind, std::vector<T>& others, Descriptor& into) {
  T component;
  component.name = element.required(kind + "-name");
  component.class_name = element.text_of(kind + "-class").value_or("");
  component.async = read_flag(element.child("async-supported"), into);
  component.origin = element.place();
  for (const XmlElement& parameter : element.children("init-param")) read_parameter(parameter, component.parameters);
  if (std::ranges::any_of(others, [&](const T& other) { return other.name == component.name; })) {
    element.reject(fmt::format("the {} \"{}\" is declared twice", kind, component.name));
  }
  return others.emplace_back(std::move(component));
}

void read_servlet(const XmlElement& element, Descriptor& into) {
  const std::string name = element.required("servlet-name");
  if (std::erase_if(into.servlets, [&](const Servlet& earlier) { return earlier.name == name; }) > 0) {
    into.warnings.insert(
        fmt::format("{}: the servlet \"{}\" is declared again, and this counts", element.place(), name));
  }
  Servlet& servlet = read_component(element, "servlet", into.servlets, into);
  servlet.jsp_file = element.text_of("jsp-file").value_or("");
  servlet.enabled = read_flag(element.child("enabled"), into);
  servlet.run_as = element.child("run-as").text_of("role-name");
  for (const XmlElement& each : element.children("security-role-ref")) {
    if (const auto link = each.text_of("role-link")) servlet.role_links[each.required("role-name")] = *link;
  }
  if (element.child("load-on-startup")) servlet.load_on_startup = element.number_of<int>("load-on-startup").value_or(0);
  if (const XmlElement config = element.child("multipart-config")) {
    servlet.multipart = {
        .location = config.text_of("location").value_or(""),
        .max_file_size = config.number_of<std::int64_t>("max-file-size").value_or(-1),
        .max_request_size = config.number_of<std::int64_t>("max-request-size").value_or(-1),
        .file_size_threshold = config.number_of<int>("file-size-threshold").value_or(0),
    };
  }
}

void read_servlet_mapping(const XmlElement& element, Descriptor& into) {
  for (const XmlElement& pattern : element.children("url-pattern")) {
    into.servlet_mappings.push_back({element.required("servlet-name"), pattern.text(), pattern.place()});
  }
}

void read_filter_mapping(const XmlElement& element, Descriptor& into) {
  FilterMapping mapping{
      .name = element.required("filter-name"),
      .patterns = element.texts_of("url-pattern"),
      .servlets = element.texts_of("servlet-name"),
      .dispatchers = element.keywords_of("dispatcher", {"REQUEST", "FORWARD", "INCLUDE", "ERROR", "ASYNC"}),
      .origin = element.place(),
  };
  if (mapping.patterns.empty() && mapping.servlets.empty()) {
    element.reject("<filter-mapping> needs a <url-pattern> or a <servlet-name>");
  }
  into.filter_mappings.push_back(std::move(mapping));
}

void read_error_page(const XmlElement& element, Descriptor& into) {
  const std::string location = element.required("location");
  if (!location.starts_with('/'))
    element.reject(fmt::format("the error page {} does not start with a slash", location));
  const auto code = element.number_of<int>("error-code");
  into.error_pages[code ? std::to_string(*code) : element.text_of("exception-type").value_or("")] = location;
}

void read_welcome_files(const XmlElement& element, Descriptor& into) {
  for (const std::string& name : element.texts_of("welcome-file")) {
    if (!name.empty()) into.welcome_files.push_back(name.substr(name.starts_with('/') ? 1 : 0));
  }
}

void read_locale_encodings(const XmlElement& element, Descriptor& into) {
  for (const XmlElement& each : element.children("locale-encoding-mapping")) {
    into.locale_encodings[each.required("locale")] = each.required("encoding");
  }
}

void read_taglib(const XmlElement& element, Descriptor& into) {
  into.taglibs[element.required("taglib-uri")] = element.required("taglib-location");
}

void read_jsp_config(const XmlElement& element, Descriptor& into) {
  for (const XmlElement& each : element.children("taglib")) read_taglib(each, into);
  for (const XmlElement& each : element.children("jsp-property-group")) {
    JspPropertyGroup& group = into.jsp_property_groups.emplace_back();
    for (const XmlElement& property : each.children()) {
      group.names.emplace_back(property.name());
      group.texts.push_back(property.text());
    }
  }
}

// Each kind of entry has its own names for the same children.
void read_env_entry(const XmlElement& element, std::string_view name_tag, std::string_view type_tag, Descriptor& into) {
  constexpr std::string_view default_context = "java:comp/env/";
  std::string name = element.required(name_tag);
  if (name.starts_with(default_context)) name.erase(0, default_context.size());
  for (const XmlElement& target : element.children("injection-target")) {
    into.injection_targets[target.required("injection-target-class") + "/" + target.required("injection-target-name")] =
        name;
  }
  const std::string type = element.text_of(type_tag).value_or("");
  const XmlElement value = element.child("env-entry-value");
  const bool has_value = value && (!value.literal_text().empty() || type.empty() || type == "java.lang.String");
  into.environment.push_back({
      .name = name,
      .type = type,
      .value = has_value ? std::optional(value.literal_text()) : std::nullopt,  // filled in when it is bound
      .lookup_name = element.text_of("lookup-name").value_or(""),
  });
}

void read_callback(const XmlElement& element, TextMap& into) {
  into[element.required("lifecycle-callback-class")] = element.required("lifecycle-callback-method");
}

void read_session_config(const XmlElement& element, Descriptor& into) {
  into.session_timeout_minutes = element.number_of<int>("session-timeout");
  into.session_tracking = element.keywords_of("tracking-mode", {"COOKIE", "URL"});

  const XmlElement cookie = element.child("cookie-config");
  TextMap& attributes = into.session_cookie_attributes;
  into.session_cookie_name = cookie.text_of("name");
  if (const auto domain = cookie.text_of("domain")) attributes["Domain"] = *domain;
  if (const auto path = cookie.text_of("path")) attributes["Path"] = *path;
  if (const auto flag = read_flag(cookie.child("http-only"), into, true)) attributes["HttpOnly"] = *flag ? "" : "false";
  if (const auto flag = read_flag(cookie.child("secure"), into)) attributes["Secure"] = *flag ? "" : "false";
  if (const auto seconds = cookie.number_of<int>("max-age")) attributes["Max-Age"] = std::to_string(*seconds);
  for (const XmlElement& each : cookie.children("attribute")) {
    attributes[each.required("attribute-name")] = each.text_of("attribute-value").value_or("");
  }
}

void read_constraint(const XmlElement& element, Descriptor& into) {
  const XmlElement auth = element.child("auth-constraint");
  const Access with_auth = auth.child("role-name") ? Access::roles : Access::nobody;
  const Names guarantee =
      element.child("user-data-constraint").keywords_of("transport-guarantee", {"NONE", "INTEGRAL", "CONFIDENTIAL"});
  for (const XmlElement& collection : element.children("web-resource-collection")) {
    for (const std::string& pattern : collection.texts_of("url-pattern")) {
      into.constraints.push_back({
          .pattern = pattern,
          .methods = collection.texts_of("http-method"),
          .omitted_methods = collection.texts_of("http-method-omission"),
          .access = auth ? with_auth : Access::anybody,
          .roles = auth.texts_of("role-name"),
          .needs_tls = !guarantee.empty() && guarantee.front() != "NONE",
      });
    }
  }
}

void read_login_config(const XmlElement& element, Descriptor& into) {
  Login login{.method = element.text_of("auth-method").value_or("NONE"),
              .realm = element.text_of("realm-name").value_or("Authentication required")};
  boost::to_upper(login.method);
  if (login.method == "FORM") {
    const XmlElement form = element.child("form-login-config");
    const auto page_of = [&](std::string_view name) {
      std::string page = form ? form.text_of(name).value_or("") : "";
      if (page.empty()) {
        into.warnings.insert(fmt::format("FORM login has no <{}>, so a request that needs that page gets 500", name));
      } else if (!page.starts_with('/')) {
        form.reject("the pages of <form-login-config> must start with a slash");
      }
      return page;
    };
    login.page = page_of("form-login-page");
    login.error_page = page_of("form-error-page");
  }
  if (login.method == "BASIC" || login.method == "DIGEST" || login.method == "FORM" || login.method == "CLIENT-CERT") {
    into.login = std::move(login);
  } else if (login.method != "NONE") {
    into.warnings.insert(fmt::format("{} login in {} is not supported, so what needs a role is closed to all",
                                     login.method, into.origin));
  }
}

void read_absolute_ordering(const XmlElement& element, Descriptor& into) {
  into.absolute_ordering.emplace();
  for (const XmlElement& each : element.children()) {
    into.absolute_ordering->push_back(each.name() == "others" ? std::string(other_fragments) : each.text());
  }
}

void read_ordering(const XmlElement& element, Descriptor& into) {
  const auto neighbours = [&](std::string_view side) {
    return Neighbours{element.child(side).texts_of("name"), static_cast<bool>(element.child(side).child("others"))};
  };
  into.before = neighbours("before");
  into.after = neighbours("after");
}

void ignore_element(const XmlElement&, Descriptor&) {}

void warn_of(const XmlElement& element, Descriptor& into, std::string_view why) {
  into.warnings.insert(fmt::format("<{}> in {} has no effect: {}", element.name(), into.origin, why));
}

// Editors insert these as templates, which Tomcat lets stand unfilled. Gives the child that is missing, if any.
std::string_view unfilled_child(const XmlElement& element) {
  static const std::multimap<std::string_view, std::string_view> needs = {
      {"context-param", "param-name"}, {"listener", "listener-class"},   {"security-role", "role-name"},
      {"mime-mapping", "extension"},   {"mime-mapping", "mime-type"},    {"error-page", "location"},
      {"env-entry", "env-entry-name"}, {"resource-ref", "res-ref-name"}, {"resource-env-ref", "resource-env-ref-name"},
  };
  for (auto [need, end] = needs.equal_range(element.name()); need != end; ++need) {
    if (element.child(need->second).text().empty()) return need->second;
  }
  return {};
}

using ElementReader = void (*)(const XmlElement&, Descriptor&);

const std::map<std::string_view, ElementReader>& element_readers() {
  using In = const XmlElement&;
  using Out = Descriptor&;
  static const std::map<std::string_view, ElementReader> readers = {
      {"name", [](In in, Out out) { out.fragment_name = in.text(); }},
      {"display-name", [](In in, Out out) { out.display_name = in.text(); }},
      {"absolute-ordering", read_absolute_ordering},
      {"ordering", read_ordering},
      {"context-param", [](In in, Out out) { read_parameter(in, out.context_parameters); }},
      {"servlet", read_servlet},
      {"servlet-mapping", read_servlet_mapping},
      {"filter", [](In in, Out out) { read_component(in, "filter", out.filters, out); }},
      {"filter-mapping", read_filter_mapping},
      {"listener", [](In in, Out out) { out.listeners.push_back(in.required("listener-class")); }},
      {"error-page", read_error_page},
      {"welcome-file-list", read_welcome_files},
      {"mime-mapping", [](In in, Out out) { out.media_types[in.required("extension")] = in.required("mime-type"); }},
      {"locale-encoding-mapping-list", read_locale_encodings},
      {"request-character-encoding", [](In in, Out out) { out.request_encoding = in.text(); }},
      {"response-character-encoding", [](In in, Out out) { out.response_encoding = in.text(); }},
      {"session-config", read_session_config},
      {"security-constraint", read_constraint},
      {"deny-uncovered-http-methods", [](In, Out out) { out.deny_uncovered_methods = true; }},
      {"login-config", read_login_config},
      {"jsp-config", read_jsp_config},
      {"taglib", read_taglib},  // until Servlet 2.3
      {"env-entry", [](In in, Out out) { read_env_entry(in, "env-entry-name", "env-entry-type", out); }},
      {"resource-ref", [](In in, Out out) { read_env_entry(in, "res-ref-name", "res-type", out); }},
      {"resource-env-ref",
       [](In in, Out out) { read_env_entry(in, "resource-env-ref-name", "resource-env-ref-type", out); }},
      {"post-construct", [](In in, Out out) { read_callback(in, out.post_construct); }},
      {"pre-destroy", [](In in, Out out) { read_callback(in, out.pre_destroy); }},
      {"description", ignore_element},
      {"icon", ignore_element},
      {"distributable", ignore_element},
      {"module-name", ignore_element},
      {"default-context-path", ignore_element},
      {"security-role", [](In in, Out out) { out.roles.push_back(in.required("role-name")); }},
  };
  return readers;
}

void read_root_attributes(const XmlElement& root, Descriptor& into) {
  into.metadata_complete = root.attribute("metadata-complete") == "true" || root.attribute("metadata-complete") == "1";
  if (const std::string_view version = root.attribute("version"); version.size() == 3) {
    std::from_chars(&version[0], &version[1], into.major_version);
    std::from_chars(&version[2], version.data() + version.size(), into.minor_version);
  }
}

// Before 2.4, the document type gave the version. 2.2 let a path do without its first slash.
void apply_doctype(std::string_view doctype, Descriptor& into) {
  const bool is_2_2 = doctype.find("Web Application 2.2") != std::string_view::npos;
  if (!is_2_2 && doctype.find("Web Application 2.3") == std::string_view::npos) return;
  into.major_version = 2;
  into.minor_version = is_2_2 ? 2 : 3;
  const auto complete = [&](std::string& pattern) {
    if (is_2_2 && !pattern.starts_with('/') && !pattern.starts_with("*.")) pattern.insert(0, 1, '/');
  };
  for (ServletMapping& each : into.servlet_mappings) complete(each.pattern);
  for (Constraint& each : into.constraints) complete(each.pattern);
}

}  // namespace

Descriptor parse_web_xml(std::string_view text, const std::string& origin, XmlKind kind, const TextMap& properties,
                         const XmlHome& home) {
  const XmlFile file(text, origin, properties, home);
  const XmlElement root = file.root();
  const std::string_view expected = kind == XmlKind::web_app ? "web-app" : "web-fragment";
  if (kind == XmlKind::web_fragment && root.name() == "web-app") {  // a library's mistake, which its users cannot mend
    return {.origin = origin, .warnings = {origin + " has no effect: its root element is not <web-fragment>"}};
  }
  if (root.name() != expected) root.reject(fmt::format("the root element is <{}>, not <{}>", root.name(), expected));

  Descriptor descriptor{.origin = origin};
  read_root_attributes(root, descriptor);
  for (const XmlElement& element : root.children()) {
    if (const std::string_view missing = unfilled_child(element); !missing.empty()) {
      warn_of(element, descriptor, fmt::format("it has no <{}>", missing));
    } else if (const auto reader = element_readers().find(element.name()); reader != element_readers().end()) {
      reader->second(element, descriptor);
    } else {
      warn_of(element, descriptor, "it is unknown or not supported");
    }
  }
  if (root.attribute("version").empty()) apply_doctype(file.doctype(), descriptor);
  return descriptor;
}

}  // namespace insula::descriptor
