#include "deploy/descriptor/environment.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "deploy/descriptor/xml_element.h"

namespace insula::descriptor {
namespace {

std::string relative_name(std::string_view name) {
  constexpr std::string_view environment = "java:comp/env/";
  return std::string(name.starts_with(environment) ? name.substr(environment.size()) : name);
}

bool is_false(std::string_view flag) { return boost::iequals(flag, "false"); }

bool is_address_valve(std::string_view type) {
  return type == "org.apache.catalina.valves.RemoteAddrValve" || type == "org.apache.catalina.valves.RemoteCIDRValve";
}

// Whether the element names one of these classes of Tomcat's package for realms.
bool is_one_of(const XmlElement& element, std::initializer_list<std::string_view> classes) {
  return std::ranges::any_of(classes, [&](std::string_view name) {
    return element.attribute("className") == fmt::format("org.apache.catalina.realm.{}", name);
  });
}

class ContextReader {
 public:
  ContextReader(JndiEntries& entries, Descriptor& app) : entries_(entries), app_(app) {}

  void read(const XmlFile& file) {
    const XmlElement context = file.root();
    if (context.name() != "Context") context.reject(fmt::format("<{}> should be <Context>", context.name()));
    for (const auto& [name, value] : context.attributes()) read_attribute(name, context.fill_in(value));
    for (const XmlElement& child : context.children()) read_child(child);
    if (ignored_.empty()) return;
    app_.warnings.insert(fmt::format("these have no effect in {}: {}", file.origin(), fmt::join(ignored_, ", ")));
  }

 private:
  void read_attribute(const std::string& name, const std::string& value) {
    if (name == "sessionCookieName") {
      app_.session_cookie_name = value;
    } else if (name == "sessionCookiePath") {
      app_.session_cookie_attributes["Path"] = value;
    } else if (name == "sessionCookieDomain") {
      app_.session_cookie_attributes["Domain"] = value;
    } else if (name == "cookies" && is_false(value)) {
      app_.session_tracking = {"URL"};
    } else if (name == "useHttpOnly") {
      if (is_false(value)) app_.session_cookie_attributes.emplace("HttpOnly", "false");
    } else if (name == "useRelativeRedirects") {
      app_.redirects_are_absolute = is_false(value);
    } else if (name == "allowCasualMultipartParsing") {
      app_.parses_any_multipart = boost::iequals(value, "true");
    } else if (name == "failCtxIfServletStartFails") {
      app_.starts_without_failed_servlets = is_false(value);
    } else if (name != "cookies" && name != "xmlBlockExternal") {
      ignored_.push_back(name);
    }
  }

  void read_child(const XmlElement& element) {
    const std::string_view kind = element.name();
    const bool yields_to_web_xml = !is_false(element.attribute("override"));
    if (kind == "Parameter") {
      if (!yields_to_web_xml) app_.context_parameters.erase(name_of(element));
      app_.context_parameters.emplace(name_of(element), element.fill_in(element.attribute("value")));
    } else if (kind == "Environment") {
      if (!yields_to_web_xml || !entries_[name_of(element)].contains("value")) read_resource(element);
    } else if (kind == "Resource") {
      read_resource(element);
    } else if (kind == "ResourceLink") {
      // Tomcat's global resources are the configuration's entries here.
      const std::string global = relative_name(element.attribute("global"));
      if (global != name_of(element)) entries_[name_of(element)]["lookupName"] = "java:comp/env/" + global;
    } else if (kind == "CookieProcessor" && !element.attribute("sameSiteCookies").empty()) {
      const std::string policy = element.fill_in(element.attribute("sameSiteCookies"));
      if (!boost::iequals(policy, "unset")) app_.same_site = policy;
      for (const auto& [name, value] : element.attributes()) {
        if (name != "sameSiteCookies" && name != "className") ignored_.push_back("<CookieProcessor> " + name);
      }
    } else if (kind == "Valve" && is_address_valve(element.attribute("className"))) {
      for (auto& [name, value] : app_.address_valves.emplace_back(element.attributes())) value = element.fill_in(value);
    } else if (kind == "Valve" && element.attribute("className") == "org.apache.catalina.valves.rewrite.RewriteValve") {
      app_.rewrites = !is_false(element.attribute("enabled"));
    } else if (kind == "Realm") {
      read_realm(element);
    } else {
      ignore(element);
    }
  }

  void ignore(const XmlElement& element) {
    const std::string_view type = element.attribute("className");
    ignored_.push_back(fmt::format("<{}{}{}>", element.name(), type.empty() ? "" : " ", type));
  }

  void read_realm(const XmlElement& element) {
    const bool sends_password = !app_.login || app_.login->method == "BASIC" || app_.login->method == "FORM";
    if (is_one_of(element, {"CombinedRealm", "LockOutRealm"})) {
      for (const auto& [name, value] : element.attributes()) {
        if (name != "className") ignored_.push_back("<Realm> " + name);
      }
      for (const XmlElement& each : element.children("Realm")) read_realm(each);
    } else if (sends_password && is_one_of(element, {"DataSourceRealm", "JDBCRealm"})) {
      TextMap realm = element.attributes();
      for (auto& [name, value] : realm) value = element.fill_in(value);
      if (realm.contains("connectionURL")) pool_connections_of(realm);
      read_handler(element.child("CredentialHandler"), std::move(realm));
    } else {
      ignore(element);
    }
  }

  // JDBCRealm names its database itself.
  void pool_connections_of(TextMap& realm) {
    TextMap& pool = entries_[realm["dataSourceName"] = fmt::format("realm/{}", app_.realms.size() + 1)];
    const TextMap counterparts = {{"connectionURL", "url"},
                                  {"connectionName", "username"},
                                  {"connectionPassword", "password"},
                                  {"driverName", "driverClassName"}};
    for (const auto& [name, counterpart] : counterparts) {
      if (const auto given = realm.extract(name)) pool[counterpart] = given.mapped();
    }
  }

  // A realm counts once for each of its handlers. With one that is unknown it does not count at all, as its hashes
  // must not pass for passwords.
  void read_handler(const XmlElement& handler, TextMap realm) {
    if (is_one_of(handler, {"NestedCredentialHandler"})) {
      for (const XmlElement& each : handler.children("CredentialHandler")) read_handler(each, realm);
    } else if (!handler || is_one_of(handler, {"MessageDigestCredentialHandler", "SecretKeyCredentialHandler"})) {
      for (const auto& [name, value] : handler.attributes()) realm["handler." + name] = handler.fill_in(value);
      app_.realms.push_back(std::move(realm));
    } else {
      ignore(handler);
    }
  }

  void read_resource(const XmlElement& element) {
    TextMap attributes = element.attributes();
    for (const char* each : {"name", "auth", "scope", "description", "override", "singleton"}) attributes.erase(each);
    TextMap& entry = entries_[name_of(element)];
    attributes.merge(entry);
    entry = std::move(attributes);
  }

  static std::string name_of(const XmlElement& element) {
    if (element.attribute("name").empty()) element.reject(fmt::format("<{}> needs a name", element.name()));
    return relative_name(element.attribute("name"));
  }

  JndiEntries& entries_;
  Descriptor& app_;
  Names ignored_;
};

// A reference that gives no more than a type waits for somebody to say what it refers to. Mail has defaults.
bool is_bare_reference(const TextMap& entry) {
  return entry.size() == entry.count("type") && entry != TextMap{{"type", "jakarta.mail.Session"}};
}

}  // namespace

JndiEntries read_environment(const loaders::Source& bundle, const JndiEntries& configured, const TextMap& properties,
                             Descriptor& app) {
  JndiEntries entries;
  for (const EnvEntry& each : app.environment) {
    TextMap& entry = entries[each.name];
    if (!each.type.empty()) entry["type"] = each.type;
    if (each.value) entry["value"] = *each.value;
    if (!each.lookup_name.empty()) entry["lookupName"] = each.lookup_name;
  }
  const XmlHome home{&bundle, "META-INF/context.xml"};
  if (const std::string text = bundle.read(home.entry).value_or(""); !text.empty()) {
    ContextReader(entries, app).read(XmlFile(text, home.entry, properties, home));
  }
  for (const auto& [name, attributes] : configured) {
    TextMap& entry = entries[relative_name(name)];
    entry.erase("lookupName");
    for (const auto& [key, value] : attributes) entry[key] = value;
  }

  for (const auto& [name, entry] : entries) {
    if (!is_bare_reference(entry) || !entry.contains("type") || entry.at("type").starts_with("java.lang.")) continue;
    app.warnings.insert(
        fmt::format("nothing is bound to the resource reference {}; declare it under jndi in the app's "
                    "configuration, or in META-INF/context.xml",
                    name));
  }
  std::erase_if(entries, [](const auto& each) { return is_bare_reference(each.second); });
  for (auto& [name, entry] : entries) {
    const bool is_pool = entry.contains("url") || entry.contains("jdbcUrl");
    entry.emplace("type", is_pool ? "javax.sql.DataSource" : "java.lang.String");
  }
  return entries;
}

}  // namespace insula::descriptor
