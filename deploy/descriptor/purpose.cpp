#include "deploy/descriptor/purpose.h"

#include <algorithm>

#include "deploy/deploy_error.h"

namespace insula::descriptor {
namespace {

[[noreturn]] void refuse_as_idle(const std::string& cause, const std::string& remedy) {
  throw DeployError(DeployError::Kind::bad_bundle, "the bundle holds nothing to serve: " + cause, remedy);
}

bool is_spring_boot_war(const Contents& app) {
  const std::string manifest = app.root->read("META-INF/MANIFEST.MF").value_or("");
  return manifest.find("Spring-Boot-Version:") != std::string::npos;
}

// Spring's initializer starts the WebApplicationInitializers that it is given, and Spring's own start no app.
bool starts_own_code(const Initializer& initializer) {
  return std::ranges::any_of(initializer.handled,
                             [](const std::string& name) { return !name.starts_with("org.springframework."); });
}

bool is_deployable(std::string_view name) {
  return name.ends_with(".war") || name.ends_with(".ear") || name.ends_with(".jar");
}

}  // namespace

void check_has_purpose(const WebModule& module, const Contents& app) {
  const Descriptor& declared = module.descriptor;
  if (!declared.servlets.empty() || !declared.filters.empty() || !declared.listeners.empty()) return;
  if (is_spring_boot_war(app) && std::ranges::none_of(module.initializers, starts_own_code)) {
    refuse_as_idle("it is a Spring Boot WAR that only its main method starts",
                   "Let the application's class extend SpringBootServletInitializer.");
  }
  if (!module.initializers.empty()) return;

  Names visible = app.files;
  std::erase_if(visible,
                [](const std::string& name) { return name.starts_with("WEB-INF/") || name.starts_with("META-INF/"); });
  if (!std::ranges::all_of(visible, is_deployable)) return;
  if (!visible.empty()) refuse_as_idle("it is an archive around " + visible.front(), "Deploy that file itself.");
  refuse_as_idle("no servlet, filter, listener or initializer, and no file outside WEB-INF",
                 "Declare a servlet with @WebServlet or in WEB-INF/web.xml. Run a program that has a main method with "
                 "\"insula java -jar\", and put a library in shared_lib.");
}

}  // namespace insula::descriptor
