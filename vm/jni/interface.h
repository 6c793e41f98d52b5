// The Java Native Interface. A jobject is the address of a handle's slot, a jmethodID a Method*, a jfieldID a Field*.
#pragma once

#include <jni.h>

#include <string>
#include <string_view>

#include "runtime/thread.h"

namespace insula::vm {

const JNINativeInterface_& jni_function_table();

inline Handle from_jni(jobject object) { return Handle{reinterpret_cast<Ref*>(object)}; }
inline jobject to_jni(Handle object) { return reinterpret_cast<jobject>(object.slot()); }

// Binds a native method to the function that `find_symbol` gives for its short name or else its long one.
// False if it gives null for both.
bool bind_jni_method(Method& method, FunctionRef<void*(const std::string& symbol)> find_symbol);

// For a thread that detaches: forgets its local frames, and unlocks what it has entered with MonitorEnter.
void close_jni_scopes(Thread& self);

// An instance that no constructor has run on. Initializes the class, and throws InstantiationException.
Handle new_blank_instance(Thread& self, Class& klass);

// A ByteBuffer over memory that stays the caller's.
Handle new_direct_buffer(Thread& self, void* address, std::int64_t capacity);

}  // namespace insula::vm
