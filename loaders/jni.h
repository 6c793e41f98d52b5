// JNI with C++ manners: references that free themselves, UTF-8 text, and exceptions that cross in both directions.
#pragma once

#include <jni.h>

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace insula::jni {

// A Java exception that reached C++. The message is its toString().
class JavaError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Turns a pending Java exception into a JavaError.
void check(JNIEnv* env);

// Frees the local references made while it lives. Threads that C++ attached have no native frame to do so.
class LocalFrame {
 public:
  explicit LocalFrame(JNIEnv* env);
  LocalFrame(const LocalFrame&) = delete;
  LocalFrame& operator=(const LocalFrame&) = delete;
  ~LocalFrame() { env_->PopLocalFrame(nullptr); }

 private:
  JNIEnv* env_;
};

// A global reference. Only an attached thread can delete one, so the owner calls reset(); one that is merely
// destroyed lasts as long as the VM.
class Global {
 public:
  Global() = default;
  Global(JNIEnv* env, jobject object) : object_(env->NewGlobalRef(object)) {}
  Global(Global&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Global& operator=(Global&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  jobject get() const { return object_; }
  jclass as_class() const { return static_cast<jclass>(object_); }
  void reset(JNIEnv* env) {
    if (object_ != nullptr) env->DeleteGlobalRef(std::exchange(object_, nullptr));
  }

 private:
  jobject object_ = nullptr;
};

// These throw JavaError when the heap is full.
jstring new_string(JNIEnv* env, std::string_view utf8);
jobjectArray new_strings(JNIEnv* env, const std::vector<std::string>& utf8);
jbyteArray new_bytes(JNIEnv* env, std::string_view bytes);

std::string to_utf8(JNIEnv* env, jstring text);

// These throw JavaError if there is no such member.
jmethodID method(JNIEnv* env, jclass owner, const char* name, const char* signature);
jmethodID static_method(JNIEnv* env, jclass owner, const char* name, const char* signature);
void register_natives(JNIEnv* env, jclass owner, std::initializer_list<JNINativeMethod> natives);

template <typename Function>
JNINativeMethod native(const char* name, const char* signature, Function* function) {
  return {const_cast<char*>(name), const_cast<char*>(signature), reinterpret_cast<void*>(function)};
}

void throw_io_exception(JNIEnv* env, const char* message);

// Runs the body of a native method. A C++ exception must not unwind into the VM, so it becomes an IOException.
template <typename Body>
std::invoke_result_t<Body> guarded(JNIEnv* env, Body body) noexcept {
  try {
    return body();
  } catch (const std::exception& error) {
    throw_io_exception(env, error.what());
    return std::invoke_result_t<Body>();
  }
}

}  // namespace insula::jni
