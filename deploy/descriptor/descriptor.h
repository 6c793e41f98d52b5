// What a web.xml, a web-fragment.xml or a set of annotations declares. All three take this one form, and are merged
// into one before the servlet engine sees them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace insula::descriptor {

using Names = std::vector<std::string>;
using TextMap = std::map<std::string, std::string>;

// What servlets and filters have in common. An unset member leaves the choice to a descriptor of lower precedence.
struct Component {
  std::string name;
  std::string class_name;  // empty if the app's code is to give it
  TextMap parameters;
  std::optional<bool> async;
  std::string origin;  // the file that declares it, for messages
};

struct Multipart {
  std::string location;
  std::int64_t max_file_size = -1;
  std::int64_t max_request_size = -1;
  int file_size_threshold = 0;
};

struct Servlet : Component {
  std::string jsp_file;
  std::optional<int> load_on_startup;
  std::optional<bool> enabled;
  std::optional<Multipart> multipart;
  TextMap role_links;  // the app's roles, by the names that its code uses
  std::optional<std::string> run_as;
};

struct ServletMapping {
  std::string name;
  std::string pattern;
  std::string origin;
};

struct FilterMapping {
  std::string name;
  Names patterns;
  Names servlets;
  Names dispatchers;  // names of DispatcherType; none means REQUEST
  std::string origin;
};

enum class Access { roles, anybody, nobody };

struct Constraint {
  std::string pattern;
  Names methods;  // none means all but the omitted ones
  Names omitted_methods;
  Access access = Access::anybody;
  Names roles;
  bool needs_tls = false;
};

struct Login {
  std::string method;  // BASIC, DIGEST, FORM or CLIENT-CERT
  std::string realm;
  std::string page;
  std::string error_page;
};

// The names and the texts of a <jsp-property-group>'s children.
struct JspPropertyGroup {
  Names names;
  Names texts;
};

// An <env-entry>, a <resource-ref> or a <resource-env-ref>.
struct EnvEntry {
  std::string name;  // relative to java:comp/env, unless it starts with "java:"
  std::string type;  // may be empty
  std::optional<std::string> value;
  std::string lookup_name;
};

// The fragments that one wants to come before, or after (Servlet 6.1, 8.2.2).
struct Neighbours {
  Names names;
  bool others = false;
};

// Stands for <others/> in an absolute ordering. No fragment's name is empty.
inline constexpr std::string_view other_fragments;

struct Descriptor {
  // These describe one file, and are not merged.
  std::string origin;
  std::string fragment_name;
  bool metadata_complete = false;
  int major_version = 6;
  int minor_version = 1;
  std::string display_name;
  std::optional<Names> absolute_ordering;
  Neighbours before;
  Neighbours after;

  std::vector<Servlet> servlets;
  std::vector<ServletMapping> servlet_mappings;
  std::vector<Component> filters;
  std::vector<FilterMapping> filter_mappings;
  Names listeners;
  Names welcome_files;
  TextMap context_parameters;
  TextMap media_types;       // by extension
  TextMap locale_encodings;  // by locale
  TextMap error_pages;       // by status code, by exception class, or by "" for all others
  std::optional<std::string> request_encoding;
  std::optional<std::string> response_encoding;

  TextMap taglibs;  // locations by URI
  std::vector<JspPropertyGroup> jsp_property_groups;

  std::vector<EnvEntry> environment;
  TextMap injection_targets;  // names of the environment, by "a.b.Class/property"
  TextMap post_construct;     // names of methods, by class
  TextMap pre_destroy;

  std::optional<int> session_timeout_minutes;
  std::optional<std::string> session_cookie_name;
  TextMap session_cookie_attributes;
  Names session_tracking;

  std::vector<Constraint> constraints;
  bool deny_uncovered_methods = false;
  Names roles;
  std::optional<Login> login;

  // From context.xml.
  std::vector<TextMap> address_valves;  // the attributes of each, "className" among them
  std::vector<TextMap> realms;          // the attributes of each, and its credential handler's under "handler."
  std::string same_site;                // for every cookie that does not say
  bool parses_any_multipart = false;
  bool redirects_are_absolute = false;
  bool starts_without_failed_servlets = false;
  bool rewrites = false;  // by WEB-INF/rewrite.config

  // What it asks for that Insula does not do: "<ejb-ref> in WEB-INF/web.xml has no effect: ...".
  std::set<std::string> warnings;
};

// Adds what `lower` declares and `into` leaves open (Servlet 6.1, 8.2.3).
void merge(Descriptor& into, const Descriptor& lower);

// Likewise for two fragments, whose mappings add up.
void merge_fragment(Descriptor& into, const Descriptor& later);

// The operator's values win. Those for a servlet that is not declared are named in a warning.
void override_parameters(Descriptor& app, const TextMap& of_context, const std::map<std::string, TextMap>& by_servlet);

// Throws DeployError if a mapping is malformed, names nothing or contradicts another. Drops disabled servlets,
// and decodes the patterns.
void settle(Descriptor& merged);

}  // namespace insula::descriptor
