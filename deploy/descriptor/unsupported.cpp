#include "deploy/descriptor/unsupported.h"

#include <fmt/core.h>

#include <algorithm>

#include "deploy/deploy_error.h"

namespace insula::descriptor {
namespace {

std::optional<std::string> first_with_initializer(const loaders::ClassPath& class_path, std::string_view package) {
  const std::string service = fmt::format("META-INF/services/{}ServletContainerInitializer", package);
  for (const auto& source : class_path.sources()) {
    if (source->resolve(service)) return source->label();
  }
  return std::nullopt;
}

// Libraries such as Freemarker have classes for both namespaces, so the old one alone proves nothing: what the app has
// for it, classes or initializers, it must lack for the new one.
void check_namespace(const loaders::ClassPath& class_path, const ClassScan& scan, const Descriptor& merged) {
  constexpr std::string_view javax = "javax.servlet.";
  constexpr std::string_view jakarta = "jakarta.servlet.";
  std::optional<std::string> user;
  if (!scan.first_user_of(jakarta)) user = scan.first_user_of(javax);
  const bool declares_nothing = merged.servlets.empty() && merged.filters.empty() && merged.listeners.empty();
  if (!user && declares_nothing && !first_with_initializer(class_path, jakarta))
    user = first_with_initializer(class_path, javax);
  if (!user) return;
  throw DeployError(DeployError::Kind::bad_bundle,
                    fmt::format("{} is written for javax.servlet, and Insula supports only jakarta.servlet", *user),
                    "Convert the bundle with Apache's jakartaee-migration tool.");
}

void warn_of_files(const loaders::Source& root, Descriptor& merged) {
  const Names files = root.names();
  const auto page = std::ranges::find_if(
      files, [](const std::string& name) { return name.ends_with(".jsp") || name.ends_with(".jspx"); });
  if (page != files.end())
    merged.warnings.insert(*page + " and the app's other pages answer 501: JSP is not supported");
  if (root.resolve("META-INF/context.xml")) {
    merged.warnings.insert("META-INF/context.xml has no effect: Tomcat's settings and JNDI are not supported");
  }
}

}  // namespace

void check_unsupported(const loaders::Source& root, const loaders::ClassPath& class_path, const ClassScan& scan,
                       Descriptor& merged) {
  check_namespace(class_path, scan, merged);
  warn_of_files(root, merged);
  for (const std::string& name : scan.annotated_with("jakarta.websocket.server.ServerEndpoint")) {
    merged.warnings.insert(fmt::format("@ServerEndpoint in {} has no effect: WebSocket is not supported", name));
  }
}

}  // namespace insula::descriptor
