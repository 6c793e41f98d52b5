#pragma once

#include <jni.h>

#include <string>

#include "deploy/app_host.h"

namespace insula {

// As HostedApp::loaders(), for the calling thread's context loader. Loads no class. Throws jni::JavaError.
LoaderChain inspect_context_loader(JNIEnv* env, const std::string& class_name, const std::filesystem::path& app_folder);

}  // namespace insula
