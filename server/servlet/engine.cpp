// The loaders that all apps share:
//
//   system (loaders.jar) -- container (api/, services/, services.jar) -+- shared (shared_lib) -- one for each app
//                                                                      +- engine (engine.jar, pool/), hidden from apps
#include <fmt/core.h>

#include "deploy/javax_converter.h"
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

loaders::ClassPath installed_jars(const char* own, std::initializer_list<const char*> folders) {
  loaders::ClassPath path;
  path.add(loaders::open_jar(installed_file(own), own));
  for (const char* folder : folders) path.add_jars(installed_file(folder), folder);
  return path;
}

std::vector<std::string> migration_command() {
  const std::string class_path = fmt::format("{}:{}/*:{}/*", installed_file("legacy.jar").native(),
                                             installed_file("migration").native(), installed_file("api").native());
  return {vm::java_home() / "bin/java", "-XXaltjvm=" + vm::library_folder().native(), "-cp", class_path,
          "insula.legacy.Converter"};
}

descriptor::TextMap system_properties(JNIEnv* env, const loaders::Loader& engine) {
  jclass host = engine.load_class(env, "insula.servlet.Host");
  auto* const pairs = static_cast<jobjectArray>(
      env->CallStaticObjectMethod(host, jni::static_method(env, host, "systemProperties", "()[Ljava/lang/String;")));
  jni::check(env);
  const auto text = [&](jsize at) {
    const jni::LocalFrame frame(env);
    return jni::to_utf8(env, static_cast<jstring>(env->GetObjectArrayElement(pairs, at)));
  };
  descriptor::TextMap properties;
  for (jsize at = 0; at < env->GetArrayLength(pairs); at += 2) properties[text(at)] = text(at + 1);
  return properties;
}

class JavaServletEngine final : public ServletEngine {
 public:
  JavaServletEngine(JNIEnv* env, const loaders::ClassPath& container, const loaders::ClassPath& shared,
                    const Settings& settings)
      : container_(env, "container", container, parent_first(), nullptr),
        shared_(env, "shared", shared, parent_first(), &container_),
        engine_(env, "engine", installed_jars("engine.jar", {"pool"}), loaders::Delegation(Order::child_first),
                &container_),
        web_app_(env, engine_),
        surroundings_{.inherited = container,
                      .shared = shared,
                      .websocket_client = jars_in(installed_file("client")),
                      .legacy = installed_jars("legacy.jar", {}),
                      .max_inflated = settings.bundles.max_expanded_size,
                      .properties = system_properties(env, engine_)},
        converter_(migration_command(), settings.data_dir / "javax", settings.bundles.max_expanded_size) {
    for (const auto& jar : shared.sources()) surroundings_.inherited.add(jar);
    servlet::register_exchange_natives(env, engine_);
    servlet::register_host_natives(env, engine_);
    servlet::register_redis_natives(env, engine_);
  }

  std::unique_ptr<ServletApp> create_app(const AppVersion& version, AppWorkers& workers) override {
    descriptor::Surroundings surroundings = surroundings_;
    surroundings.jndi = version.settings.jndi;
    for (const auto& [name, value] : version.settings.properties) surroundings.properties[name] = value;
    surroundings.scratch_path = version.scratch_path;
    surroundings.convert_from_javax = [&] { convert(version); };
    descriptor::WebModule module = descriptor::assemble_module(version.folder, surroundings);
    descriptor::override_parameters(module.descriptor, version.settings.parameters,
                                    version.settings.servlet_parameters);
    return servlet::make_web_app(web_app_, shared_, version, std::move(module), workers);
  }

 private:
  using Order = loaders::Delegation::Order;
  static loaders::Delegation parent_first() { return loaders::Delegation(Order::parent_first); }

  void convert(const AppVersion& version) {
    const auto [changed, from_cache] = converter_.convert(version.folder, version.settings.start_time);
    if (changed == 0) return;
    servlet::log_for_app(
        servlet::LogLevel::info, version.name,
        fmt::format("converted from javax to jakarta: {} files, {} of them as before", changed, from_cache));
  }

  loaders::Loader container_;
  loaders::Loader shared_;
  loaders::Loader engine_;
  servlet::WebAppClass web_app_;
  descriptor::Surroundings surroundings_;
  JavaxConverter converter_;
};

}  // namespace

std::vector<std::string> servlet_engine_vm_options(const Settings& settings) {
  std::vector<std::string> options = {"-Djava.class.path=" + installed_file("loaders.jar").native(),
                                      "-Djava.naming.factory.initial=insula.naming.ContextFactory",
                                      "-Djava.naming.factory.url.pkgs=insula.naming"};
  // Apps written for Tomcat keep their logs and files there, and count on its folders.
  const std::filesystem::path base = settings.data_dir / "catalina";
  for (const char* folder : {"conf", "logs", "temp", "work"}) std::filesystem::create_directories(base / folder);
  options.push_back("-Dcatalina.base=" + base.native());
  options.push_back("-Dcatalina.home=" + base.native());
  // Frameworks reflect on these, and count on their being open as they are on Tomcat.
  for (const char* package : {"java.lang", "java.lang.reflect", "java.io", "java.util", "java.util.concurrent"}) {
    options.push_back(fmt::format("--add-opens=java.base/{}=ALL-UNNAMED", package));
  }
  return options;
}

std::unique_ptr<ServletEngine> start_servlet_engine(JNIEnv* env, const Settings& settings) {
  const jni::LocalFrame frame(env);
  return std::make_unique<JavaServletEngine>(env, installed_jars("services.jar", {"api", "services"}),
                                             jars_in(settings.shared_lib), settings);
}

}  // namespace insula
