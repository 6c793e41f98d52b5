#include "deploy/descriptor/descriptor.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/url/pct_string_view.hpp>

#include "deploy/deploy_error.h"

namespace insula::descriptor {
namespace {

template <typename T>
auto find_named(T& items, const std::string& name) {
  const auto found = std::ranges::find_if(items, [&](const auto& each) { return each.name == name; });
  return found == items.end() ? nullptr : &*found;
}

template <typename T>
void fill(std::optional<T>& into, const std::optional<T>& lower) {
  if (!into) into = lower;
}

void fill(TextMap& into, const TextMap& lower) { into.insert(lower.begin(), lower.end()); }

void fill(Names& into, const Names& lower) {
  for (const std::string& name : lower) {
    if (std::ranges::find(into, name) == into.end()) into.push_back(name);
  }
}

void fill(Component& into, const Component& lower) {
  if (into.class_name.empty()) into.class_name = lower.class_name;
  fill(into.parameters, lower.parameters);
  fill(into.async, lower.async);
}

void fill(Servlet& into, const Servlet& lower) {
  if (into.class_name.empty() && into.jsp_file.empty()) into.jsp_file = lower.jsp_file;
  fill(static_cast<Component&>(into), lower);
  fill(into.load_on_startup, lower.load_on_startup);
  fill(into.enabled, lower.enabled);
  fill(into.multipart, lower.multipart);
  fill(into.role_links, lower.role_links);
  fill(into.run_as, lower.run_as);
}

void fill(EnvEntry& into, const EnvEntry& lower) {
  if (into.type.empty()) into.type = lower.type;
  fill(into.value, lower.value);
}

template <typename T>
void append(std::vector<T>& into, const std::vector<T>& more) {
  into.insert(into.end(), more.begin(), more.end());
}

template <typename T>
void merge_components(std::vector<T>& into, const std::vector<T>& lower) {
  for (const T& each : lower) {
    if (T* same = find_named(into, each.name)) {
      fill(*same, each);
    } else {
      into.push_back(each);
    }
  }
}

// A descriptor that maps a name replaces all the lower one's mappings of that name.
template <typename T>
void merge_mappings(std::vector<T>& into, const std::vector<T>& lower) {
  std::set<std::string> mapped;
  for (const T& each : into) mapped.insert(each.name);
  std::ranges::copy_if(lower, std::back_inserter(into), [&](const T& each) { return !mapped.contains(each.name); });
}

[[noreturn]] void reject_mapping(const std::string& origin, const std::string& cause, std::string remedy) {
  throw DeployError(DeployError::Kind::bad_bundle, fmt::format("{}: {}", origin, cause), std::move(remedy));
}

// Patterns are held against decoded paths, and Tomcat lets them be written with escapes.
void decode_patterns(Descriptor& merged) {
  const auto decode = [](std::string& pattern) {
    if (const auto encoded = boost::urls::make_pct_string_view(pattern)) pattern = encoded->decode();
  };
  for (ServletMapping& each : merged.servlet_mappings) decode(each.pattern);
  for (FilterMapping& each : merged.filter_mappings) std::ranges::for_each(each.patterns, decode);
  for (Constraint& each : merged.constraints) decode(each.pattern);
}

void check_pattern(const std::string& origin, const std::string& pattern) {
  const bool is_extension = pattern.starts_with("*.") && pattern.find('/') == std::string::npos;
  const bool is_path = pattern.starts_with('/') && pattern.find("*.") == std::string::npos;
  if (!pattern.empty() && !is_extension && !is_path) {
    reject_mapping(origin, fmt::format("\"{}\" is not a URL pattern", pattern), "Write /path, /path/* or *.extension.");
  }
}

void check_servlet_mappings(const Descriptor& merged) {
  std::map<std::string, const ServletMapping*> by_pattern;
  for (const ServletMapping& each : merged.servlet_mappings) {
    check_pattern(each.origin, each.pattern);
    if (each.name != "default" && each.name != "jsp" && !find_named(merged.servlets, each.name)) {
      reject_mapping(each.origin, fmt::format("a mapping names the servlet \"{}\", which is not declared", each.name),
                     "Declare the servlet, or correct the name.");
    }
    const ServletMapping& first = *by_pattern.emplace(each.pattern, &each).first->second;
    if (first.name != each.name) {
      reject_mapping(each.origin,
                     fmt::format(R"("{}" is mapped to the servlet "{}", and in {} to "{}")", each.pattern, each.name,
                                 first.origin, first.name),
                     "Give each pattern to one servlet.");
    }
  }
}

void check_filter_mappings(const Descriptor& merged) {
  for (const FilterMapping& each : merged.filter_mappings) {
    for (const std::string& pattern : each.patterns) {
      if (pattern != "*") check_pattern(each.origin, pattern);
    }
    if (!find_named(merged.filters, each.name)) {
      reject_mapping(each.origin, fmt::format("a mapping names the filter \"{}\", which is not declared", each.name),
                     "Declare the filter, or correct the name.");
    }
  }
}

}  // namespace

void merge(Descriptor& into, const Descriptor& lower) {
  merge_components(into.servlets, lower.servlets);
  merge_components(into.filters, lower.filters);
  merge_mappings(into.servlet_mappings, lower.servlet_mappings);
  merge_mappings(into.filter_mappings, lower.filter_mappings);
  fill(into.listeners, lower.listeners);
  fill(into.welcome_files, lower.welcome_files);
  fill(into.context_parameters, lower.context_parameters);
  fill(into.media_types, lower.media_types);
  fill(into.locale_encodings, lower.locale_encodings);
  fill(into.error_pages, lower.error_pages);
  fill(into.request_encoding, lower.request_encoding);
  fill(into.response_encoding, lower.response_encoding);
  fill(into.taglibs, lower.taglibs);
  append(into.jsp_property_groups, lower.jsp_property_groups);
  merge_components(into.environment, lower.environment);
  fill(into.injection_targets, lower.injection_targets);
  fill(into.post_construct, lower.post_construct);
  fill(into.pre_destroy, lower.pre_destroy);
  fill(into.session_timeout_minutes, lower.session_timeout_minutes);
  fill(into.session_cookie_name, lower.session_cookie_name);
  fill(into.session_cookie_attributes, lower.session_cookie_attributes);
  if (into.session_tracking.empty()) into.session_tracking = lower.session_tracking;
  append(into.constraints, lower.constraints);
  into.deny_uncovered_methods |= lower.deny_uncovered_methods;
  fill(into.roles, lower.roles);
  fill(into.login, lower.login);
  into.warnings.insert(lower.warnings.begin(), lower.warnings.end());
}

void merge_fragment(Descriptor& into, const Descriptor& later) {
  append(into.servlet_mappings, later.servlet_mappings);
  append(into.filter_mappings, later.filter_mappings);
  merge(into, later);
}

void override_parameters(Descriptor& app, const TextMap& of_context, const std::map<std::string, TextMap>& by_servlet) {
  for (const auto& [name, value] : of_context) app.context_parameters[name] = value;
  for (const auto& [servlet_name, parameters] : by_servlet) {
    if (Servlet* servlet = find_named(app.servlets, servlet_name)) {
      for (const auto& [name, value] : parameters) servlet->parameters[name] = value;
    } else {
      app.warnings.insert(
          fmt::format("servlet_parameters has no effect on \"{}\": no such servlet is declared", servlet_name));
    }
  }
}

void settle(Descriptor& merged) {
  std::erase_if(merged.servlet_mappings, [&](const ServletMapping& mapping) {
    const Servlet* servlet = find_named(merged.servlets, mapping.name);
    return servlet != nullptr && servlet->enabled == false;
  });
  std::erase_if(merged.servlets, [](const Servlet& servlet) { return servlet.enabled == false; });
  decode_patterns(merged);
  check_servlet_mappings(merged);
  check_filter_mappings(merged);
  for (const Constraint& each : merged.constraints) check_pattern("a security constraint", each.pattern);
}

}  // namespace insula::descriptor
