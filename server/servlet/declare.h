#pragma once

#include <jni.h>

#include "deploy/app_version.h"
#include "deploy/descriptor/web_module.h"

namespace insula::servlet {

// Tells `declarations`, an insula.servlet.Declarations, what the module declares. Throws jni::JavaError.
void declare(JNIEnv* env, jobject declarations, const descriptor::WebModule& module);

// Likewise, what the operator has set.
void configure(JNIEnv* env, jobject declarations, const AppVersion& version);

}  // namespace insula::servlet
