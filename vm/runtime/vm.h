#pragma once

#include <jni.h>

#include <chrono>
#include <functional>

#include "heap/heap.h"
#include "model/loader.h"
#include "model/metaspace.h"
#include "runtime/class_library.h"
#include "runtime/collection_log.h"
#include "runtime/compiler.h"
#include "runtime/global_handles.h"
#include "runtime/linking/initialization.h"
#include "runtime/linking/linkers.h"
#include "runtime/linking/loader_constraints.h"
#include "runtime/monitors.h"
#include "runtime/options.h"
#include "runtime/strings.h"
#include "runtime/threads.h"

namespace insula::vm {

class Tenancy;

// Everything that a VM's threads share. They reach it through Thread::vm.
struct Vm : Immovable {
  explicit Vm(Options options);

  // The class that a java.lang.Class stands for.
  Class& class_of(Object* mirror) const { return *class_with_id(mirror->at<ClassId>(known.mirror_class.offset)); }
  Class& class_of(Handle mirror) const { return class_of(mirror.raw()); }

  const Options options;
  Tenant system_tenant{TenantId::system, "system"};
  Metaspace metaspace;
  Heap heap;
  Loader& boot_loader;
  Known known;

  Threads threads;
  Monitors monitors;
  StringTable strings;
  GlobalHandles global_handles;
  GlobalHandles weak_handles;
  InitializationLock initialization_lock;
  LoaderConstraints loader_constraints;
  Linkers linkers;
  CollectionLog collection_log;

  // The higher layers, plugged in before the first class is loaded.
  ClassLibrary* library = nullptr;
  Invoker interpreter = nullptr;
  Compiler* compiler = nullptr;  // null if the VM only interprets
  Tenancy* tenancy = nullptr;    // null unless the VM hosts apps
  const JNINativeInterface_* jni_functions = nullptr;
  JavaVM* java_vm = nullptr;
  void (*on_out_of_memory)(Thread& self) = nullptr;  // before the error is thrown

  std::atomic<bool> has_modules{};  // access is checked across modules once the module system is up
  std::atomic<bool> times_waits{};  // whether Thread::waits reads the clock
  std::atomic<std::size_t> metaspace_trigger;
  std::atomic<std::uint64_t> stress_count{};
  std::atomic<Thread*> collector_thread{};  // does the heap's chores; null until there has been a collection
  std::mutex pause_listener_mutex;
  std::function<void(std::chrono::nanoseconds)> pause_listener;
};

}  // namespace insula::vm
