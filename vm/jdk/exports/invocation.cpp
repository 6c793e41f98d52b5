// JNI's invocation interface: creating the VM, attaching threads, and ending.

#include <cstdio>
#include <cstdlib>

#include "jdk/boot.h"
#include "jdk/flags.h"
#include "jdk/java_threads.h"
#include "jni/interface.h"
#include "runtime/calls.h"
#include "runtime/linking/loading.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

bool is_known_jni_version(jint version) { return version >= JNI_VERSION_1_1 && version <= JNI_VERSION_10; }

jint get_env(JavaVM* /*java_vm*/, void** env, jint version) {
  Thread* self = Thread::current();
  *env = self != nullptr && is_known_jni_version(version) ? &self->jni_env : nullptr;
  if (self == nullptr) return JNI_EDETACHED;
  return *env != nullptr ? JNI_OK : JNI_EVERSION;
}

template <bool as_daemon>
jint attach_current_thread(JavaVM* /*java_vm*/, void** env, void* arguments) {
  Thread* self = Thread::current();
  if (self == nullptr && booted_vm() != nullptr) {
    const JavaVMAttachArgs given =
        arguments != nullptr ? *static_cast<JavaVMAttachArgs*>(arguments) : JavaVMAttachArgs{};
    self = attach_thread(*booted_vm(), given.name, from_jni(given.group), as_daemon);
  }
  *env = self != nullptr ? &self->jni_env : nullptr;
  return self != nullptr ? JNI_OK : JNI_ERR;
}

jint detach_current_thread(JavaVM* /*java_vm*/) {
  Thread* self = Thread::current();
  if (self == nullptr) return JNI_OK;
  if (self->top_frame != nullptr) return JNI_ERR;
  self->leave_safe_region();
  detach_thread(*self);
  return JNI_OK;
}

jint destroy_java_vm(JavaVM* /*java_vm*/) {
  Thread* attached =
      Thread::current() != nullptr ? Thread::current() : attach_thread(*booted_vm(), "DestroyJavaVM", {}, false);
  // With no room for a thread object there is none for shutdown hooks either.
  if (attached == nullptr) return JNI_ERR;
  Thread& self = *attached;
  const RunningRegion running{self};
  self.vm.threads.await_last_user_thread(self);
  catch_pending([&] { call_static(self, boot_class(self, "java/lang/Shutdown"), {"shutdown", "()V"}); });
  new StopTheWorld{self};  // for good: daemon threads must not run into the process's destructors
  return JNI_OK;
}

constexpr JNIInvokeInterface_ invocation_functions{
    .DestroyJavaVM = destroy_java_vm,
    .AttachCurrentThread = attach_current_thread<false>,
    .DetachCurrentThread = detach_current_thread,
    .GetEnv = get_env,
    .AttachCurrentThreadAsDaemon = attach_current_thread<true>,
};
JavaVM process_java_vm{&invocation_functions};

// Either kind of quotes keeps white space within a word.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  char open_quote = 0;
  for (const char next : text) {
    if (next == open_quote) {
      open_quote = 0;
    } else if (open_quote == 0 && (next == '"' || next == '\'')) {
      open_quote = next;
    } else if (open_quote == 0 && std::isspace(static_cast<unsigned char>(next)) != 0) {
      words.emplace_back();
    } else {
      words.back() += next;
    }
  }
  if (open_quote != 0) throw std::runtime_error{"JAVA_TOOL_OPTIONS has a quote that is not closed"};
  std::erase(words, "");
  return words;
}

std::vector<std::string> all_flags(const JavaVMInitArgs& arguments) {
  const char* from_environment = std::getenv("JAVA_TOOL_OPTIONS");
  std::vector<std::string> flags = words_of(from_environment != nullptr ? from_environment : "");
  for (const JavaVMOption& option : std::span{arguments.options, static_cast<std::size_t>(arguments.nOptions)})
    flags.emplace_back(option.optionString);
  return flags;
}

// How JNI 1.1's arguments begin. The launcher still asks in this form how large to make the main thread's stack.
struct FirstVersionArguments {
  jint version;
  char** properties;
  jint check_source;
  jint native_stack_size;
  jint java_stack_size;
};

}  // namespace
}  // namespace insula::vm

extern "C" {

JNIEXPORT jint JNI_CreateJavaVM(JavaVM** java_vm, void** env, void* arguments) {
  using namespace insula::vm;
  static std::atomic_flag has_tried;
  const auto& given = *static_cast<JavaVMInitArgs*>(arguments);
  if (given.version == JNI_VERSION_1_1 || !is_known_jni_version(given.version)) return JNI_EVERSION;
  if (has_tried.test_and_set()) return JNI_EEXIST;
  try {
    *env = &boot(parse_flags(all_flags(given), given.ignoreUnrecognized != JNI_FALSE), process_java_vm).jni_env;
  } catch (const std::runtime_error& problem) {
    std::fprintf(stderr, "insula: %s\n", problem.what());
    return JNI_ERR;
  }
  *java_vm = &process_java_vm;
  return JNI_OK;
}

JNIEXPORT jint JNI_GetCreatedJavaVMs(JavaVM** java_vms, jsize capacity, jsize* count) {
  using namespace insula::vm;
  const bool exists = booted_vm() != nullptr;
  if (exists && capacity > 0) java_vms[0] = &process_java_vm;
  if (count != nullptr) *count = exists ? 1 : 0;
  return JNI_OK;
}

JNIEXPORT jint JNI_GetDefaultJavaVMInitArgs(void* arguments) {
  using namespace insula::vm;
  auto& first = *static_cast<FirstVersionArguments*>(arguments);
  if (first.version != JNI_VERSION_1_1) return is_known_jni_version(first.version) ? JNI_OK : JNI_ERR;
  first.java_stack_size = static_cast<jint>(Thread::native_stack_size(Options{}.stack_size));
  return JNI_ERR;  // as the version itself is not supported
}

JNIEXPORT jboolean JVM_IsSupportedJNIVersion(jint version) { return insula::vm::is_known_jni_version(version); }

}  // extern "C"
