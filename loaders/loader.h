// The C++ side of insula.loaders.IndexedLoader, whose jar must be on the VM's class path.
#pragma once

#include <jni.h>

#include <string>

#include "loaders/class_path.h"
#include "loaders/delegation.h"
#include "loaders/jni.h"

namespace insula::loaders {

// A Java class loader over a ClassPath. It belongs to the tenant of the thread that makes it.
class Loader {
 public:
  // With no `parent` it hangs below the JDK's system loader. Throws jni::JavaError.
  Loader(JNIEnv* env, const std::string& name, ClassPath path, Delegation delegation, const Loader* parent);
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  ~Loader();

  jobject object() const { return object_.get(); }

  // A local reference to the class `name` ("a.b.C"). Throws jni::JavaError.
  jclass load_class(JNIEnv* env, const std::string& name) const;

  // While the result is held, its jars stay open, and their classes stay parsed, verified and compiled.
  std::shared_ptr<const void> keep_jars() const;

  // Lets go of the Java object and of the jars. Whoever still holds the loader finds nothing new through it.
  void close(JNIEnv* env);

 private:
  jlong id_;
  jni::Global object_;
};

}  // namespace insula::loaders
