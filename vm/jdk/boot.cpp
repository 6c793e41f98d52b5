// Brings up the JDK's class library, in the order that its initializers rely on.

#include "jdk/boot.h"

#include <csignal>
#include <stdexcept>

#include "interpreter/interpreter.h"
#include "jdk/diagnostics/crash_report.h"
#include "jdk/diagnostics/heap_dump.h"
#include "jdk/diagnostics/thread_dump.h"
#include "jdk/flags.h"
#include "jdk/java_threads.h"
#include "jdk/jdk.h"
#include "jit/jit.h"
#include "jni/interface.h"
#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/definition.h"

namespace insula::vm {
namespace {

std::atomic<Vm*> process_vm;
Tenancy& (*make_tenancy)(Vm& vm) = nullptr;

Class& initialized_class(Thread& self, std::string_view name) {
  Class& klass = boot_class(self, name);
  initialize(self, klass);
  return klass;
}

// A handler rather than SIG_IGN, which child processes would inherit.
void survive_broken_pipes() {
  for (const int number : {SIGPIPE, SIGXFSZ}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_DFL) std::signal(number, [](int) {});
  }
}

// Nothing can be allocated before this: an array's class needs the first three, and every class a mirror.
void load_first_classes(Thread& self) {
  Known& known = self.vm.known;
  known.object = &boot_class(self, "java/lang/Object");
  known.cloneable = &boot_class(self, "java/lang/Cloneable");
  known.serializable = &boot_class(self, "java/io/Serializable");
  const Class& reference = boot_class(self, "java/lang/ref/Reference");
  self.vm.heap.set_reference_fields(
      {.next = jdk_field(reference, "next").offset,
       .discovered = jdk_field(reference, "discovered").offset,
       .timestamp = jdk_field(boot_class(self, "java/lang/ref/SoftReference"), "timestamp").offset});
  known.class_ = &boot_class(self, "java/lang/Class");
  known.mirror_class = field_named<ClassId>(*known.class_, "vm_class");
  complete_first_classes(self);
}

void learn_classes_and_fields(Thread& self) {
  Known& known = self.vm.known;
  known.string = &boot_class(self, "java/lang/String");
  known.string_value = field_named<Handle>(*known.string, "value");
  known.string_is_utf16 = field_named<bool>(*known.string, "coder");
  known.class_loader = &boot_class(self, "java/lang/ClassLoader");
  known.magic_accessor = &boot_class(self, "jdk/internal/reflect/MagicAccessorImpl");

  constexpr std::string_view boxes[] = {"Boolean", "Character", "Float",   "Double",
                                        "Byte",    "Short",     "Integer", "Long"};  // by Kind
  for (std::size_t kind = 0; kind < std::size(boxes); ++kind)
    known.boxes[kind] = &boot_class(self, fmt::format("java/lang/{}", boxes[kind]));

  const Class& thread = boot_class(self, "java/lang/Thread");
  known.thread_status = field_named<std::int32_t>(thread, "threadStatus");
  known.thread_interrupted = field_named<bool>(thread, "interrupted");

  known.handle_form = field_named<Handle>(boot_class(self, "java/lang/invoke/MethodHandle"), "form");
  known.call_site_target = field_named<Handle>(boot_class(self, "java/lang/invoke/CallSite"), "target");
  known.form_entry = field_named<Handle>(boot_class(self, "java/lang/invoke/LambdaForm"), "vmentry");
  known.member_method = field_named<Method*>(boot_class(self, "java/lang/invoke/MemberName"), "vm_target");

  known.throwable = &boot_class(self, "java/lang/Throwable");
  known.throwable_message = field_named<Handle>(*known.throwable, "detailMessage");
  known.throwable_cause = field_named<Handle>(*known.throwable, "cause");
}

// The initializers set these to placeholders, so the VM's values must come after.
void initialize_with_machine_facts(Thread& self) {
  set_static(initialized_class(self, "java/lang/String"), "COMPACT_STRINGS", Slot::of(true));
  const Class& constants = initialized_class(self, "jdk/internal/misc/UnsafeConstants");
  set_static(constants, "ADDRESS_SIZE0", Slot::of(static_cast<std::int32_t>(sizeof(void*))));
  set_static(constants, "PAGE_SIZE", Slot::of(static_cast<std::int32_t>(page_size)));
  set_static(constants, "UNALIGNED_ACCESS", Slot::of(true));
}

void create_main_thread(Thread& self) {
  Jdk& jdk = Jdk::of(self);
  GlobalHandles& globals = self.vm.global_handles;
  Class& group = boot_class(self, "java/lang/ThreadGroup");
  const Handle name = new_string(self, "main");
  jdk.system_group = globals.create(construct(self, group, "()V"));
  jdk.main_group = globals.create(construct(self, group, "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V",
                                            Handle{}, jdk.system_group, name));
  initialized_class(self, "java/lang/Thread");
  create_own_thread_object(self, jdk.main_group, name);
}

// These must be throwable with no stack or heap left, so their classes cannot wait until then.
void prepare_for_exhaustion(Thread& self) {
  initialized_class(self, error::stack_overflow.name);
  const Handle spare = new_throwable(self, error::out_of_memory, "Java heap space");
  // Every tenant may get this one object. Without these it takes no trace, cause or suppressed exception from any.
  for (const std::string_view field : {"backtrace", "stackTrace", "suppressedExceptions", "cause"})
    set_field(spare, field, Handle{});
  set_field(spare, "depth", 0);
  self.vm.known.out_of_memory = self.vm.global_handles.create(spare);
}

void start_jmx_agent(Thread& self) {
  call_static(self, boot_class(self, "jdk/internal/agent/Agent"), {"startAgent", "()V"});
}

void initialize_class_library(Thread& self) {
  const HandleScope scope{self};
  load_first_classes(self);
  learn_classes_and_fields(self);
  initialize_with_machine_facts(self);
  Class& system = initialized_class(self, "java/lang/System");
  initialized_class(self, "java/lang/Class");
  create_main_thread(self);
  for (const std::string_view name : {"java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"})
    initialized_class(self, name);
  call_static(self, system, {"initPhase1", "()V"});
  prepare_for_exhaustion(self);
  for (const std::string_view name : {"MethodHandle", "MemberName", "MethodHandleNatives"})
    initialized_class(self, fmt::format("java/lang/invoke/{}", name));

  const bool to_standard_error = true;
  const bool with_stack_trace = false;
  if (call_static<std::int32_t>(self, system, {"initPhase2", "(ZZ)I"}, to_standard_error, with_stack_trace) != JNI_OK) {
    throw std::runtime_error{"the module system did not start"};
  }
  self.vm.has_modules = true;
  call_static(self, system, {"initPhase3", "()V"});
  dump_threads_on_quit(self);
  if (wants_jmx_agent(self.vm.options)) start_jmx_agent(self);
}

std::string describe_with_causes(Thread& self, Handle throwable) {
  const Handle cause = throwable.get(self, self.vm.known.throwable_cause);
  return describe_throwable(self, throwable) +
         (cause && cause != throwable ? ", caused by " + describe_with_causes(self, cause) : "");
}

}  // namespace

// The VM is never destroyed: daemon threads use it until the process ends.
Thread& boot(Options options, JavaVM& java_vm) {
  Vm& vm = *new Vm{std::move(options)};
  vm.library = new Jdk{vm};
  vm.interpreter = interpret;
  if (vm.options.top_tier > 0) vm.compiler = new jit::Jit{vm};
  if (make_tenancy != nullptr) vm.tenancy = &make_tenancy(vm);
  vm.jni_functions = &jni_function_table();
  vm.java_vm = &java_vm;
  if (vm.options.dumps_heap_when_full) vm.on_out_of_memory = dump_exhausted_heap;
  survive_broken_pipes();
  report_crashes();

  Thread& self = *vm.threads.add(vm, vm.system_tenant, false);
  Threads::adopt(self);
  const RunningRegion running{self};
  try {
    initialize_class_library(self);
  } catch (const PendingException&) {
    throw std::runtime_error{"the class library did not start: " + describe_with_causes(self, self.take_exception())};
  }
  process_vm = &vm;
  return self;
}

void boot_with_tenancy(Tenancy& (*make)(Vm& vm)) { make_tenancy = make; }

Vm* booted_vm() { return process_vm; }

}  // namespace insula::vm
