#include "loaders/jni.h"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

namespace insula::jni {

using boost::locale::conv::utf_to_utf;

void check(JNIEnv* env) {
  if (!env->ExceptionCheck()) return;
  jthrowable thrown = env->ExceptionOccurred();
  env->ExceptionClear();
  jclass type = env->GetObjectClass(thrown);
  jobject text = env->CallObjectMethod(thrown, env->GetMethodID(type, "toString", "()Ljava/lang/String;"));
  const bool described = !env->ExceptionCheck() && text != nullptr;
  env->ExceptionClear();
  const std::string message = described ? to_utf8(env, static_cast<jstring>(text)) : "a Java error with no description";
  for (jobject local : std::initializer_list<jobject>{thrown, type, text}) env->DeleteLocalRef(local);
  throw JavaError(message);
}

LocalFrame::LocalFrame(JNIEnv* env) : env_(env) {
  if (env->PushLocalFrame(16) != JNI_OK) check(env);
}

jstring new_string(JNIEnv* env, std::string_view utf8) {
  const std::u16string text = utf_to_utf<char16_t>(utf8.data(), utf8.data() + utf8.size());
  jstring string = env->NewString(reinterpret_cast<const jchar*>(text.data()), static_cast<jsize>(text.size()));
  check(env);
  return string;
}

jobjectArray new_strings(JNIEnv* env, const std::vector<std::string>& utf8) {
  jobjectArray array =
      env->NewObjectArray(static_cast<jsize>(utf8.size()), env->FindClass("java/lang/String"), nullptr);
  check(env);
  for (jsize index = 0; const std::string& each : utf8) {
    jstring string = new_string(env, each);
    env->SetObjectArrayElement(array, index++, string);
    env->DeleteLocalRef(string);
  }
  return array;
}

jbyteArray new_bytes(JNIEnv* env, std::string_view bytes) {
  const auto size = static_cast<jsize>(bytes.size());
  jbyteArray array = env->NewByteArray(size);
  if (array == nullptr) check(env);
  env->SetByteArrayRegion(array, 0, size, reinterpret_cast<const jbyte*>(bytes.data()));
  return array;
}

std::string to_utf8(JNIEnv* env, jstring text) {
  std::u16string units(env->GetStringLength(text), u'\0');
  env->GetStringRegion(text, 0, static_cast<jsize>(units.size()), reinterpret_cast<jchar*>(units.data()));
  if (std::ranges::all_of(units, [](char16_t unit) { return unit < 0x80; })) return {units.begin(), units.end()};
  return utf_to_utf<char>(units);
}

jmethodID method(JNIEnv* env, jclass owner, const char* name, const char* signature) {
  jmethodID id = env->GetMethodID(owner, name, signature);
  check(env);
  return id;
}

jmethodID static_method(JNIEnv* env, jclass owner, const char* name, const char* signature) {
  jmethodID id = env->GetStaticMethodID(owner, name, signature);
  check(env);
  return id;
}

void register_natives(JNIEnv* env, jclass owner, std::initializer_list<JNINativeMethod> natives) {
  env->RegisterNatives(owner, natives.begin(), static_cast<jint>(natives.size()));
  check(env);
}

void throw_io_exception(JNIEnv* env, const char* message) {
  if (env->ExceptionCheck()) return;
  if (jclass type = env->FindClass("java/io/IOException")) env->ThrowNew(type, message);
}

}  // namespace insula::jni
