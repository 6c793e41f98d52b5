#include "jni/entry.h"

namespace insula::vm {

const JNINativeInterface_& jni_function_table() {
  static const jni::Table functions = [] {
    jni::Table table{};
    table.GetVersion = [](JNIEnv*) { return jint{JNI_VERSION_10}; };
    table.GetJavaVM = [](JNIEnv* env, JavaVM** java_vm) {
      *java_vm = Thread::of(env).vm.java_vm;
      return jint{JNI_OK};
    };
    jni::add_array_functions(table);
    jni::add_call_functions(table);
    jni::add_class_functions(table);
    jni::add_exception_functions(table);
    jni::add_field_functions(table);
    jni::add_reference_functions(table);
    jni::add_string_functions(table);
    return table;
  }();
  return functions;
}

}  // namespace insula::vm
