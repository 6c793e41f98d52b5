// The loaders that all apps share:
//
//   system (loaders.jar) -- container (api/*.jar) -+- shared (shared_lib) -- one for each app
//                                                  +- engine (engine.jar), which no app can see
#include <fmt/core.h>

#include "insula/vm.h"
#include "server/servlet/natives.h"
#include "server/servlet/web_app.h"
#include "server/servlet_engine.h"

namespace insula {
namespace {

std::filesystem::path installed_file(const char* name) {
  std::filesystem::path file = vm::library_folder() / "insula" / name;
  if (!std::filesystem::exists(file)) {
    throw std::runtime_error(fmt::format("{} is missing; build or install Insula again", file.native()));
  }
  return file;
}

loaders::ClassPath jars_in(const std::filesystem::path& folder) {
  loaders::ClassPath path;
  path.add_jars(folder, folder);
  return path;
}

loaders::ClassPath engine_jar() {
  loaders::ClassPath path;
  path.add(loaders::open_jar(installed_file("engine.jar"), "engine.jar"));
  return path;
}

class JavaServletEngine final : public ServletEngine {
 public:
  JavaServletEngine(JNIEnv* env, const loaders::ClassPath& apis, const loaders::ClassPath& shared, Bytes max_inflated)
      : container_(env, "container", apis, parent_first(), nullptr),
        shared_(env, "shared", shared, parent_first(), &container_),
        engine_(env, "engine", engine_jar(), loaders::Delegation(Order::child_first), &container_),
        web_app_(env, engine_),
        inherited_(apis),
        max_inflated_(max_inflated) {
    for (const auto& jar : shared.sources()) inherited_.add(jar);
    servlet::register_exchange_natives(env, engine_);
    servlet::register_host_natives(env, engine_);
    servlet::register_redis_natives(env, engine_);
  }

  std::unique_ptr<ServletApp> create_app(const AppVersion& version, AppWorkers& workers) override {
    return servlet::make_web_app(web_app_, shared_, version,
                                 descriptor::assemble_module(version.folder, inherited_, max_inflated_), workers);
  }

 private:
  using Order = loaders::Delegation::Order;
  static loaders::Delegation parent_first() { return loaders::Delegation(Order::parent_first); }

  loaders::Loader container_;
  loaders::Loader shared_;
  loaders::Loader engine_;
  servlet::WebAppClass web_app_;
  loaders::ClassPath inherited_;
  Bytes max_inflated_;
};

}  // namespace

std::vector<std::string> servlet_engine_vm_options(const Settings&) {
  std::vector<std::string> options = {"-Djava.class.path=" + installed_file("loaders.jar").native()};
  // Frameworks reflect on these, and count on their being open as they are on Tomcat.
  for (const char* package : {"java.lang", "java.lang.reflect", "java.io", "java.util", "java.util.concurrent"}) {
    options.push_back(fmt::format("--add-opens=java.base/{}=ALL-UNNAMED", package));
  }
  return options;
}

std::unique_ptr<ServletEngine> start_servlet_engine(JNIEnv* env, const Settings& settings) {
  const jni::LocalFrame frame(env);
  return std::make_unique<JavaServletEngine>(env, jars_in(installed_file("api")), jars_in(settings.shared_lib),
                                             settings.bundles.max_expanded_size);
}

}  // namespace insula
