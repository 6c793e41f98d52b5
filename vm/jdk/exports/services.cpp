// The JVM_ and jio_ functions that the JDK's native libraries and its launcher call.

#include <dlfcn.h>

#include <cstdarg>
#include <cstdio>
#include <mutex>

#include "jdk/machine.h"
#include "jdk/management/beans.h"
#include "jni/entry.h"
#include "runtime/linking/loading.h"
#include "runtime/tenancy.h"

using namespace insula::vm;

extern "C" {

JNIEXPORT jclass JVM_FindClassFromBootLoader(JNIEnv* env, const char* name) {
  return jni::enter<jclass>(env, [&](Thread& self) { return try_load_class(self, self.vm.boot_loader, name); });
}

JNIEXPORT void* JVM_LoadLibrary(const char* path, jboolean throw_on_failure) {
  void* library = dlopen(path, RTLD_LAZY);
  if (library == nullptr && throw_on_failure != JNI_FALSE) {
    const std::string reason = dlerror();
    jni::enter<void>(&Thread::current()->jni_env,
                     [&](Thread& self) { raise(self, error::unsatisfied_link, "{}: {}", path, reason); });
  }
  Tenancy* tenancy = Thread::current()->vm.tenancy;
  if (library != nullptr && tenancy != nullptr) tenancy->on_library_loaded(library);
  return library;
}

JNIEXPORT void JVM_UnloadLibrary(void* library) { dlclose(library); }
JNIEXPORT void* JVM_FindLibraryEntry(void* library, const char* name) { return dlsym(library, name); }

JNIEXPORT void* JVM_GetManagement(jint /*version*/) { return management::native_interface(); }
JNIEXPORT jint JVM_ActiveProcessorCount() { return static_cast<jint>(Thread::current()->vm.options.processors); }
JNIEXPORT jlong JVM_NanoTime(JNIEnv* /*env*/, jclass /*ignored*/) { return monotonic_nanoseconds(); }
JNIEXPORT jlong JVM_CurrentTimeMillis(JNIEnv* /*env*/, jclass /*ignored*/) {
  return epoch_nanoseconds() / std::micro::den;
}

// Milliseconds since the last full collection. RMI asks for one when that grows long, to find dead remote references.
JNIEXPORT jlong JVM_MaxObjectInspectionAge() {
  Vm& vm = Thread::current()->vm;
  std::int64_t last_end = 0;
  const std::vector<CollectorTotals> collectors = vm.heap.statistics().collectors;
  for (const CollectorTotals& collector : std::span{collectors}.subspan(1)) {  // all but the young one
    if (const auto last = vm.collection_log.last_of(collector.name)) {
      last_end = std::max(last_end, management::uptime_millis(last->end));
    }
  }
  return management::uptime_millis(Clock::now()) - last_end;
}

JNIEXPORT jboolean JVM_IsUseContainerSupport() { return JNI_TRUE; }
JNIEXPORT char* JVM_NativePath(char* path) { return path; }

// Their callers are in native code, and so in a safe region.
JNIEXPORT void* JVM_RawMonitorCreate() { return new std::recursive_mutex; }
JNIEXPORT void JVM_RawMonitorDestroy(void* monitor) { delete static_cast<std::recursive_mutex*>(monitor); }
JNIEXPORT void JVM_RawMonitorExit(void* monitor) { static_cast<std::recursive_mutex*>(monitor)->unlock(); }
JNIEXPORT jint JVM_RawMonitorEnter(void* monitor) {
  static_cast<std::recursive_mutex*>(monitor)->lock();
  return JNI_OK;
}

// Unlike vsnprintf, gives -1 if the text was cut short.
JNIEXPORT int jio_vsnprintf(char* text, std::size_t size, const char* format, va_list arguments) {
  if (static_cast<std::ptrdiff_t>(size) <= 0) return -1;
  const int length = std::vsnprintf(text, size, format, arguments);
  return static_cast<std::size_t>(length) < size ? length : -1;
}

JNIEXPORT int jio_snprintf(char* text, std::size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = jio_vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return length;
}

JNIEXPORT int jio_vfprintf(FILE* file, const char* format, va_list arguments) {
  return std::vfprintf(file, format, arguments);
}

JNIEXPORT int jio_fprintf(FILE* file, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = std::vfprintf(file, format, arguments);
  va_end(arguments);
  return length;
}

}  // extern "C"
