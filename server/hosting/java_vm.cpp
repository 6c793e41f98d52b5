#include "server/hosting/java_vm.h"

#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <future>
#include <stdexcept>
#include <thread>

#include "insula/tenants.h"

namespace insula {
namespace {

// In the C locale the JDK takes file names and default text to be ASCII.
void prefer_utf8_to_the_c_locale() {
  for (const char* variable : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const char* set = std::getenv(variable);
    const std::string_view locale = set == nullptr ? "" : set;
    if (locale == "C" || locale == "POSIX") ::setenv(variable, "C.UTF-8", 1);
    if (!locale.empty()) return;
  }
  ::setenv("LC_CTYPE", "C.UTF-8", 1);
}

std::string system_property(JNIEnv* env, const char* name) {
  jclass system = env->FindClass("java/lang/System");
  jmethodID get = env->GetStaticMethodID(system, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;");
  auto* value = static_cast<jstring>(env->CallStaticObjectMethod(system, get, env->NewStringUTF(name)));
  if (env->ExceptionCheck() || value == nullptr) return "unknown";
  const char* characters = env->GetStringUTFChars(value, nullptr);
  std::string text = characters;
  env->ReleaseStringUTFChars(value, characters);
  return text;
}

}  // namespace

JavaVm::JavaVm(const VmSettings& settings, std::vector<std::string> options,
               const std::function<void(JNIEnv*)>& on_boot) {
  prefer_utf8_to_the_c_locale();
  options.emplace_back("-Xrs");  // the daemon keeps its signals
  if (settings.heap) options.push_back(fmt::format("-Xmx{}k", settings.heap->count >> 10));
  constexpr std::array collector_flags{"-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseConcMarkSweepGC",
                                       "-XX:+UseG1GC"};
  if (settings.gc) options.emplace_back(collector_flags.at(static_cast<std::size_t>(*settings.gc)));
  options.insert(options.end(), settings.options.begin(), settings.options.end());

  std::vector<JavaVMOption> jni_options;
  jni_options.reserve(options.size());
  for (std::string& option : options) jni_options.push_back({.optionString = option.data()});
  JavaVMInitArgs arguments{.version = JNI_VERSION_10,
                           .nOptions = static_cast<jint>(jni_options.size()),
                           .options = jni_options.data(),
                           .ignoreUnrecognized = JNI_FALSE};

  vm::host_tenants();
  const auto boot = [&] {
    JNIEnv* env = nullptr;
    if (JNI_CreateJavaVM(&vm_, reinterpret_cast<void**>(&env), &arguments) != JNI_OK) {
      throw std::runtime_error{"the VM did not start; check vm.heap, vm.gc and vm.options"};
    }
    identity_ = {system_property(env, "java.vm.name"), system_property(env, "java.vm.vendor"),
                 system_property(env, "java.runtime.version")};
    on_boot(env);
    detach();
  };
  // Like the JDK's launcher, not on the process's first thread, whose stack has no fixed bounds.
  std::async(std::launch::async, boot).get();
}

JNIEnv* JavaVm::attach(std::string thread_name) const {
  JavaVMAttachArgs arguments{.version = JNI_VERSION_10, .name = thread_name.data()};
  JNIEnv* env = nullptr;
  return vm_->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&env), &arguments) == JNI_OK ? env : nullptr;
}

void JavaVm::detach() const { vm_->DetachCurrentThread(); }

bool JavaVm::collect() const {
  JNIEnv* env = attach("insula-gc");
  if (env == nullptr) return false;
  vm::collect(env);
  detach();
  return true;
}

void JavaVm::exit(Duration patience) const {
  std::promise<void> gave_up;
  std::thread{[&] {
    if (JNIEnv* env = attach("insula-shutdown")) {
      jclass system = env->FindClass("java/lang/System");
      env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "exit", "(I)V"), 0);
    }
    gave_up.set_value();
  }}.detach();
  gave_up.get_future().wait_for(patience);
  std::_Exit(0);
}

}  // namespace insula
