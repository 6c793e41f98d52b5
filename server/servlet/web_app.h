// The C++ half of insula.servlet.WebApp.
#pragma once

#include <memory>

#include "deploy/descriptor/web_module.h"
#include "loaders/loader.h"
#include "server/servlet_engine.h"

namespace insula::servlet {

// The class insula.servlet.WebApp and its entry points.
struct WebAppClass {
  WebAppClass(JNIEnv* env, const loaders::Loader& engine);

  jni::Global type;
  jmethodID constructor;
  jmethodID declarations;
  jmethodID start;
  jmethodID stop;
  jmethodID enter;
  jmethodID service;
  jmethodID resume;
  jmethodID run_task;
  jmethodID session_census;
  jmethodID expire_sessions;
};

// Everything but `module` must outlive the app.
std::unique_ptr<ServletApp> make_web_app(const WebAppClass& java, const loaders::Loader& parent,
                                         const AppVersion& version, descriptor::WebModule module, AppWorkers& workers);

}  // namespace insula::servlet
