#include "server/servlet/declare.h"

#include <algorithm>

#include "loaders/jni.h"
#include "server/servlet/natives.h"

namespace insula::servlet {
namespace {

using descriptor::Descriptor;

// Calls a void method by name. The types of the arguments give its signature.
class Declarer {
 public:
  Declarer(JNIEnv* env, jobject target) : env_(env), target_(target) {}

  template <typename... Arguments>
  void operator()(const char* name, const Arguments&... arguments) const {
    const jni::LocalFrame frame(env_);
    const std::string signature = (std::string("(") + ... + type_of(arguments)) + ")V";
    env_->CallVoidMethod(target_, jni::method(env_, env_->GetObjectClass(target_), name, signature.c_str()),
                         to_java(arguments)...);
    jni::check(env_);
  }

 private:
  static const char* type_of(const std::string&) { return "Ljava/lang/String;"; }
  static const char* type_of(const descriptor::Names&) { return "[Ljava/lang/String;"; }
  static const char* type_of(bool) { return "Z"; }
  static const char* type_of(jint) { return "I"; }
  static const char* type_of(jlong) { return "J"; }

  jobject to_java(const std::string& text) const { return jni::new_string(env_, text); }
  jobject to_java(const descriptor::Names& texts) const { return jni::new_strings(env_, texts); }
  static auto to_java(std::integral auto number) { return number; }

  JNIEnv* env_;
  jobject target_;
};

void declare_settings(const Declarer& say, const Descriptor& app) {
  say("identity", app.display_name, app.major_version, app.minor_version);
  if (app.metadata_complete) say("metadataComplete");
  for (const auto& [name, value] : app.context_parameters) say("contextParameter", name, value);
  for (const auto& [extension, type] : app.media_types) say("mediaType", extension, type);
  for (const auto& [locale, encoding] : app.locale_encodings) say("localeEncoding", locale, encoding);
  for (const auto& [cause, location] : app.error_pages) say("errorPage", cause, location);
  if (app.request_encoding) say("requestEncoding", *app.request_encoding);
  if (app.response_encoding) say("responseEncoding", *app.response_encoding);
  if (!app.welcome_files.empty()) say("welcomeFiles", app.welcome_files);
}

void declare_servlets(const Declarer& say, const Descriptor& app) {
  for (const descriptor::Servlet& each : app.servlets) {
    say("servlet", each.name, each.class_name, each.jsp_file, each.load_on_startup.value_or(-1), each.async == true);
    for (const auto& [name, value] : each.parameters) say("servletParameter", each.name, name, value);
    for (const auto& [name, role] : each.role_links) say("roleLink", each.name, name, role);
    if (each.run_as) say("runAs", each.name, *each.run_as);
    if (const auto& config = each.multipart) {
      say("multipart", each.name, config->location, config->max_file_size, config->max_request_size,
          config->file_size_threshold);
    }
  }
  for (const descriptor::ServletMapping& each : app.servlet_mappings) say("servletMapping", each.name, each.pattern);
}

void declare_filters(const Declarer& say, const Descriptor& app) {
  for (const descriptor::Component& each : app.filters) {
    say("filter", each.name, each.class_name, each.async == true);
    for (const auto& [name, value] : each.parameters) say("filterParameter", each.name, name, value);
  }
  for (const descriptor::FilterMapping& each : app.filter_mappings) {
    say("filterMapping", each.name, each.patterns, each.servlets, each.dispatchers);
  }
}

void declare_pages(const Declarer& say, const Descriptor& app) {
  for (const auto& [uri, location] : app.taglibs) say("taglib", uri, location);
  for (const descriptor::JspPropertyGroup& each : app.jsp_property_groups)
    say("jspPropertyGroup", each.names, each.texts);
}

descriptor::Names pairs_of(const descriptor::TextMap& attributes) {
  descriptor::Names pairs;
  for (const auto& [key, value] : attributes) pairs.insert(pairs.end(), {key, value});
  return pairs;
}

void declare_resources(const Declarer& say, const JndiEntries& environment) {
  for (const auto& [name, attributes] : environment) say("resource", name, pairs_of(attributes));
}

void declare_context_xml(const Declarer& say, const Descriptor& app) {
  for (const descriptor::TextMap& each : app.address_valves) say("addressValve", pairs_of(each));
  for (const descriptor::TextMap& each : app.realms) say("realm", pairs_of(each));
  if (!app.same_site.empty()) say("sameSite", app.same_site);
  if (app.starts_without_failed_servlets) say("tolerateFailedServlets", true);
  if (app.rewrites) say("rewrite");
  if (app.parses_any_multipart) say("parseAnyMultipart");
  if (app.redirects_are_absolute) say("absoluteRedirects");
}

void declare_injection(const Declarer& say, const Descriptor& app) {
  for (const auto& [target, name] : app.injection_targets) say("injectionTarget", target, name);
  for (const auto& [class_name, method] : app.post_construct) say("postConstruct", class_name, method);
  for (const auto& [class_name, method] : app.pre_destroy) say("preDestroy", class_name, method);
}

void declare_sessions(const Declarer& say, const Descriptor& app) {
  if (app.session_timeout_minutes) say("sessionTimeout", *app.session_timeout_minutes);
  if (app.session_cookie_name) say("sessionCookieName", *app.session_cookie_name);
  for (const auto& [name, value] : app.session_cookie_attributes) say("sessionCookieAttribute", name, value);
  if (!app.session_tracking.empty()) say("sessionTracking", app.session_tracking);
}

void declare_security(const Declarer& say, const Descriptor& app) {
  for (const descriptor::Constraint& each : app.constraints) {
    say("constraint", each.pattern, each.methods, each.omitted_methods, static_cast<jint>(each.access), each.roles,
        each.needs_tls);
  }
  if (app.deny_uncovered_methods) say("denyUncoveredMethods");
  say("roles", app.roles);
  if (app.login && app.login->method == "BASIC") say("basicLogin", app.login->realm);
  if (app.login && app.login->method == "DIGEST") say("digestLogin", app.login->realm);
  if (app.login && app.login->method == "CLIENT-CERT") say("certificateLogin");
  if (app.login && app.login->method == "FORM") say("formLogin", app.login->page, app.login->error_page);
}

}  // namespace

void declare(JNIEnv* env, jobject declarations, const descriptor::WebModule& module) {
  const Declarer say(env, declarations);
  declare_settings(say, module.descriptor);
  declare_servlets(say, module.descriptor);
  declare_filters(say, module.descriptor);
  declare_pages(say, module.descriptor);
  declare_resources(say, module.environment);
  declare_context_xml(say, module.descriptor);
  declare_injection(say, module.descriptor);
  declare_sessions(say, module.descriptor);
  declare_security(say, module.descriptor);
  for (const std::string& name : module.descriptor.listeners) say("listener", name);
  for (const descriptor::Initializer& each : module.initializers) say("initializer", each.class_name, each.handled);
  if (module.ordered_jars) say("orderedLibraries", *module.ordered_jars);
}

void configure(JNIEnv* env, jobject declarations, const AppVersion& version) {
  const Declarer say(env, declarations);
  const AppSettings& settings = version.settings;
  const auto capped = [](std::uint64_t limit) { return static_cast<jint>(std::min(limit, gib(1).count)); };
  say("limits", capped(settings.forms.max_size.count), capped(settings.forms.max_parameters),
      capped(settings.forms.max_parts), capped(settings.sessions.max));
  if (settings.default_encoding == DefaultEncoding::none) say("noDefaultEncoding");
  if (settings.redirects == Redirects::absolute) say("absoluteRedirects");
  if (settings.servlet_failure) say("tolerateFailedServlets", settings.servlet_failure == ServletFailure::tolerate);
  for (const auto& [name, user] : settings.users) say("user", name, user.password_hash, user.digest_hash, user.roles);
  if (settings.sessions.redis) {
    say("redisSessions", redis_handle(*settings.sessions.redis));
  } else {
    say("localSessions", version.state_folder.native());
  }
}

}  // namespace insula::servlet
