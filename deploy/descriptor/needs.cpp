#include "deploy/descriptor/needs.h"

#include <algorithm>

namespace insula::descriptor {
namespace {

int javax_lead_of_pages(const Contents& app) {
  int lead = 0;
  for (const std::string& name : app.files) {
    if (!is_page(name)) continue;
    const std::string text = app.root->read(name).value_or("");
    const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
    if (has("javax.servlet.") || has("javax.websocket.")) ++lead;
    if (has("jakarta.servlet.") || has("jakarta.websocket.")) --lead;
  }
  return lead;
}

bool has_java_ee_descriptor(const Contents& app) {
  const std::string text = app.root->read("WEB-INF/web.xml").value_or("");
  return text.find("java.sun.com/") != std::string::npos || text.find("xmlns.jcp.org/") != std::string::npos;
}

bool has_own_tag_library_listeners(const Contents& app) {
  return std::ranges::any_of(app.files, [&](const std::string& name) {
    return name.starts_with("WEB-INF/") && name.ends_with(".tld") &&
           declares_listener(app.root->read(name).value_or(""));
  });
}

bool own_pages_name_websocket(const Contents& app) {
  return std::ranges::any_of(app.files, [&](const std::string& name) {
    return is_page(name) && page_names_websocket(app.root->read(name).value_or(""));
  });
}

bool any_has(bool Survey::* trait, const Surveys& surveys) {
  return std::ranges::any_of(surveys, [&](const auto& each) { return (*each).*trait; });
}

}  // namespace

// Libraries such as Freemarker have classes for both namespaces, and many a current app has an old library with a
// servlet that it never uses. So the app's own classes decide; failing that, most of its libraries'; then its pages;
// and last its web.xml, whose namespace few people bring up to date.
bool is_written_for_javax(const Contents& app) {
  if (const int own = app.surveys.front()->javax_lead; own != 0) return own > 0;
  int lead = 0;
  for (const auto& each : app.surveys) lead += each->javax_lead;
  if (lead == 0) lead = javax_lead_of_pages(app);
  return lead != 0 ? lead > 0 : has_java_ee_descriptor(app);
}

Names services_for(const Contents& app, const Surveys& shared) {
  const auto any = [&](bool Survey::* trait) { return any_has(trait, app.surveys) || any_has(trait, shared); };
  Names services;
  if (any(&Survey::has_tag_library_listeners) || has_own_tag_library_listeners(app)) {
    services.emplace_back("insula.jsp.Pages");
  } else if (any(&Survey::names_jsp_factory)) {
    services.emplace_back("insula.jsp.PageRuntime");
  }
  if (any(&Survey::names_websocket_server) || own_pages_name_websocket(app))
    services.emplace_back("insula.websocket.Endpoints");
  return services;
}

bool may_use_websocket(const Contents& app, const Surveys& shared) {
  return any_has(&Survey::names_websocket, app.surveys) || any_has(&Survey::names_websocket, shared) ||
         own_pages_name_websocket(app);
}

bool is_replaced_initializer(std::string_view class_name) {
  return class_name == "org.apache.jasper.servlet.JasperInitializer" ||
         class_name == "org.apache.tomcat.websocket.server.WsSci";
}

}  // namespace insula::descriptor
