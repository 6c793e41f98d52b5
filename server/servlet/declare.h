#pragma once

#include <jni.h>

#include "deploy/descriptor/web_module.h"

namespace insula::servlet {

// Tells `declarations`, an insula.servlet.Declarations, what the module declares. Throws jni::JavaError.
void declare(JNIEnv* env, jobject declarations, const descriptor::WebModule& module);

}  // namespace insula::servlet
