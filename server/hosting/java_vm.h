#pragma once

#include <jni.h>

#include <functional>
#include <string>
#include <vector>

#include "config/settings.h"

namespace insula {

// The process's one VM.
class JavaVm {
 public:
  // Starts it and calls `on_boot` on the thread that did. Throws std::runtime_error, with one line for the operator.
  JavaVm(const VmSettings& settings, std::vector<std::string> options, const std::function<void(JNIEnv*)>& on_boot);

  // Makes the calling thread a Java daemon thread. Null if the VM has no memory for that.
  JNIEnv* attach(std::string thread_name) const;
  void detach() const;

  // A full collection. Returns false if the calling thread, which is not attached, could not be.
  bool collect() const;

  // Runs Java's shutdown hooks, for at most `patience`, and ends the process with status 0.
  [[noreturn]] void exit(Duration patience) const;

  struct Identity {
    std::string runtime;
    std::string vendor;
    std::string version;
  };
  const Identity& identity() const { return identity_; }

 private:
  JavaVM* vm_ = nullptr;
  Identity identity_;
};

}  // namespace insula
