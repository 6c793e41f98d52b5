// The native methods of NativeInterface.java.
#include <jni.h>
#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

namespace {

jclass found_on_load = nullptr;
jweak watched = nullptr;

void collect_garbage(JNIEnv* env) {
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "gc", "()V"));
}

jobjectArray array_of(JNIEnv* env, const std::vector<jobject>& items) {
  jobjectArray array =
      env->NewObjectArray(static_cast<jsize>(items.size()), env->FindClass("java/lang/Object"), nullptr);
  jsize next = 0;
  for (jobject item : items) env->SetObjectArrayElement(array, next++, item);
  return array;
}

jint registered_function(JNIEnv*, jclass) { return 2; }

}  // namespace

#define NATIVE(result, name) extern "C" JNIEXPORT result Java_NativeInterface_##name

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void*) {
  JNIEnv* env = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10);
  found_on_load = static_cast<jclass>(env->NewGlobalRef(env->FindClass("NativeInterface$Sample")));
  return JNI_VERSION_10;
}

NATIVE(jclass, foundOnLoad)(JNIEnv*, jclass) { return found_on_load; }

NATIVE(jint, emptyTableEntries)(JNIEnv* env, jclass) {
  constexpr int reserved = 4;
  const auto* entries = reinterpret_cast<void* const*>(env->functions);
  return static_cast<jint>(std::count(entries + reserved, entries + sizeof *env->functions / sizeof(void*), nullptr));
}

// --- Calls from Java ---

NATIVE(jdouble, sum)(JNIEnv* env, jclass, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jfloat f, jdouble d,
                     jstring text) {
  return static_cast<jdouble>(z + b + c + s + i + j + env->GetStringLength(text)) + f + d;
}
NATIVE(jfloat, digits)(JNIEnv*, jclass, jfloat a, jint b, jdouble c, jfloat d, jdouble e, jfloat f) {
  return static_cast<jfloat>(((((a * 10.0 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f);
}
NATIVE(jboolean, truth)(JNIEnv*, jclass, jint bits) { return static_cast<jboolean>(bits); }
NATIVE(jbyte, narrow_1_000e9__I)(JNIEnv*, jclass, jint value) { return static_cast<jbyte>(value); }
NATIVE(jchar, narrow_1_000e9___3Ljava_lang_String_2J)(JNIEnv*, jclass, jobjectArray, jlong value) {
  return static_cast<jchar>(value);
}

NATIVE(jboolean, holdsOwnLock)(JNIEnv* env, jclass self) {
  jclass thread = env->FindClass("java/lang/Thread");
  const jboolean holds =
      env->CallStaticBooleanMethod(thread, env->GetStaticMethodID(thread, "holdsLock", "(Ljava/lang/Object;)Z"), self);
  env->DeleteLocalRef(self);
  collect_garbage(env);
  return holds;
}

NATIVE(jint, rebindable)(JNIEnv*, jclass) { return 1; }
NATIVE(void, rebind)(JNIEnv* env, jclass self, jstring name) {
  const char* text = env->GetStringUTFChars(name, nullptr);
  const JNINativeMethod method{const_cast<char*>(text), const_cast<char*>("()I"),
                               reinterpret_cast<void*>(registered_function)};
  env->RegisterNatives(self, &method, 1);
  env->ReleaseStringUTFChars(name, text);
}
NATIVE(void, unbind)(JNIEnv* env, jclass self) { env->UnregisterNatives(self); }

// --- Calls to Java, and fields ---

NATIVE(jobjectArray, callEveryWay)(JNIEnv* env, jclass, jobject receiver) {
  jmethodID show = env->GetMethodID(found_on_load, "show", "(BFJLjava/lang/String;D)Ljava/lang/String;");
  jstring text = env->NewStringUTF("t");
  const jvalue array[] = {{.b = -1}, {.f = 0.5F}, {.j = 1L << 40}, {.l = text}, {.d = 0.25}};
  return array_of(env, {env->CallObjectMethod(receiver, show, jbyte{-1}, 0.5F, 1L << 40, text, 0.25),
                        env->CallObjectMethodA(receiver, show, array),
                        env->CallNonvirtualObjectMethodA(receiver, found_on_load, show, array)});
}

NATIVE(jobject, build)(JNIEnv* env, jclass, jclass type) {
  jobject sample = env->NewObject(type, env->GetMethodID(type, "<init>", "(J)V"), jlong{20});
  if (sample == nullptr) return nullptr;
  jfieldID wide = env->GetFieldID(type, "wide", "J");
  env->SetLongField(sample, wide, env->GetLongField(sample, wide) + 1);
  env->SetBooleanField(sample, env->GetFieldID(type, "flag", "Z"), JNI_TRUE);
  env->SetStaticObjectField(type, env->GetStaticFieldID(type, "last", "Ljava/lang/Object;"), sample);
  return sample;
}

NATIVE(jobject, throughId)(JNIEnv* env, jclass, jobject method) {
  return env->ToReflectedMethod(found_on_load, env->FromReflectedMethod(method), JNI_FALSE);
}

NATIVE(void, runOnNativeThread)(JNIEnv* env, jclass, jobject task) {
  JavaVM* vm = nullptr;
  env->GetJavaVM(&vm);
  std::thread{[vm, shared = env->NewGlobalRef(task)] {
    JNIEnv* own = nullptr;
    vm->AttachCurrentThread(reinterpret_cast<void**>(&own), nullptr);
    if (own->FindClass("NativeInterface") != nullptr) {
      own->CallVoidMethod(shared, own->GetMethodID(own->FindClass("java/lang/Runnable"), "run", "()V"));
    }
    own->DeleteGlobalRef(shared);
    vm->DetachCurrentThread();
  }}.join();
}

// The thread ends with the task's lock held, and detaches as late as a library can.
NATIVE(void, runOnCarelessDaemon)(JNIEnv* env, jclass, jobject task) {
  JavaVM* vm = nullptr;
  env->GetJavaVM(&vm);
  pthread_key_t detacher{};
  pthread_key_create(&detacher, [](void* attached) { static_cast<JavaVM*>(attached)->DetachCurrentThread(); });
  std::thread{[vm, detacher, shared = env->NewGlobalRef(task)] {
    JNIEnv* own = nullptr;
    vm->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&own), nullptr);
    pthread_setspecific(detacher, vm);
    own->PushLocalFrame(1);
    own->MonitorEnter(shared);
    own->MonitorEnter(shared);
    own->CallVoidMethod(shared, own->GetMethodID(own->FindClass("java/lang/Runnable"), "run", "()V"));
    own->DeleteGlobalRef(shared);
  }}.join();
  pthread_key_delete(detacher);
}

NATIVE(jint, instanceCount)(JNIEnv* env, jclass, jobject object) {
  jfieldID count = env->GetFieldID(env->GetObjectClass(object), "count", "I");
  return count != nullptr ? env->GetIntField(object, count) : 0;
}

// --- Exceptions ---

NATIVE(jclass, find)(JNIEnv* env, jclass, jstring name) {
  char text[100];
  env->GetStringUTFRegion(name, 0, env->GetStringLength(name), text);
  return env->FindClass(text);
}

NATIVE(void, throwAndCleanUp)(JNIEnv* env, jclass, jintArray array) {
  jint* elements = env->GetIntArrayElements(array, nullptr);
  env->MonitorEnter(array);
  env->ThrowNew(env->FindClass("java/io/IOException"), "from C");
  elements[0] = env->ExceptionCheck() == JNI_TRUE && env->ExceptionOccurred() != nullptr ? 1 : -1;
  env->MonitorExit(array);
  env->ReleaseIntArrayElements(array, elements, 0);
}

// --- References ---

NATIVE(jobject, churnLocalReferences)(JNIEnv* env, jclass, jobject kept, jint rounds) {
  for (jint i = 0; i < rounds; ++i) {
    jobject first = env->NewLocalRef(kept);
    jobject second = env->NewLocalRef(kept);
    env->DeleteLocalRef(first);
    env->DeleteLocalRef(second);
    env->PushLocalFrame(1);
    env->DeleteLocalRef(env->PopLocalFrame(env->NewLocalRef(kept)));
  }
  env->PushLocalFrame(2);
  jobject survivor = env->PopLocalFrame(array_of(env, {kept}));
  collect_garbage(env);
  return env->GetObjectRefType(survivor) == JNILocalRefType ? survivor : nullptr;
}

NATIVE(void, watch)(JNIEnv* env, jclass, jobject object) { watched = env->NewWeakGlobalRef(object); }
NATIVE(jobject, watched)(JNIEnv* env, jclass) { return env->NewLocalRef(watched); }

// --- Strings, arrays and buffers ---

NATIVE(jobjectArray, copiesOf)(JNIEnv* env, jclass, jstring text) {
  const jsize length = env->GetStringLength(text);
  const char* utf = env->GetStringUTFChars(text, nullptr);
  const jchar* units = env->GetStringChars(text, nullptr);
  std::vector<jchar> region(length);
  env->GetStringRegion(text, 0, length, region.data());
  jobjectArray copies = array_of(env, {env->NewStringUTF(std::string(utf, env->GetStringUTFLength(text)).c_str()),
                                       env->NewString(units, length), env->NewString(region.data(), length)});
  env->ReleaseStringUTFChars(text, utf);
  env->ReleaseStringChars(text, units);
  return copies;
}

NATIVE(jshortArray, slice)(JNIEnv* env, jclass, jshortArray array, jint start, jint count) {
  std::vector<jshort> buffer(count);
  env->GetShortArrayRegion(array, start, count, buffer.data());
  if (env->ExceptionCheck() == JNI_TRUE) return nullptr;
  jshortArray copy = env->NewShortArray(count);
  env->SetShortArrayRegion(copy, 0, count, buffer.data());
  return copy;
}

NATIVE(void, countUpAcrossCollection)(JNIEnv* env, jclass, jintArray array) {
  const jsize length = env->GetArrayLength(array);
  auto* elements = static_cast<jint*>(env->GetPrimitiveArrayCritical(array, nullptr));
  collect_garbage(env);  // as another thread might
  std::iota(elements, elements + length, 1);
  env->ReleasePrimitiveArrayCritical(array, elements, 0);
}

NATIVE(jobject, tailOf)(JNIEnv* env, jclass, jobject buffer) {
  auto* address = static_cast<char*>(env->GetDirectBufferAddress(buffer));
  return address != nullptr ? env->NewDirectByteBuffer(address + 1, env->GetDirectBufferCapacity(buffer) - 1) : nullptr;
}

NATIVE(jboolean, crash)(JNIEnv*, jclass) { return std::raise(SIGSEGV) == 0 ? JNI_TRUE : JNI_FALSE; }
