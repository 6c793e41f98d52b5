#include "tenancy/stopping/position.h"

#include <algorithm>

#include "jdk/diagnostics/root_callback.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

constexpr std::string_view lock_queues = "java/util/concurrent/locks/";

// Packages, and classes with their nested ones.
constexpr std::string_view delicate_places[] = {lock_queues,
                                                "java/lang/ClassLoader",
                                                "java/lang/ClassValue",
                                                "java/lang/ThreadGroup",
                                                "java/lang/invoke/",
                                                "java/lang/ref/Reference",
                                                "java/lang/ref/ReferenceQueue",
                                                "java/nio/Bits",
                                                "java/util/concurrent/ConcurrentHashMap",
                                                "jdk/internal/loader/",
                                                "jdk/internal/ref/Cleaner",
                                                "jdk/internal/ref/PhantomCleanable"};

bool is_delicate(const Method& method, Moment moment) {
  // Hidden methods and lambda forms only pass calls on.
  if (!method.holder->loader->is_boot || method.is_hidden || method.is_lambda_form) return false;
  const std::string_view name = method.holder->name;
  const std::string_view outermost = name.substr(0, name.find('$'));
  if (moment == Moment::parking && name.starts_with(lock_queues)) return false;
  return std::ranges::any_of(delicate_places, [&](std::string_view place) {
    return place.ends_with('/') ? name.starts_with(place) : outermost == place;
  });
}

bool any_call(Thread& thread, FunctionRef<bool(const Method&)> matches) {
  bool is_found = false;
  walk_stack(thread, [&](const Activation& call) { return !(is_found = matches(call.method)); });
  return is_found;
}

}  // namespace

bool is_at_code_of(Thread& thread, const App& app) {
  bool is_own = false;
  walk_stack(thread, [&](const Activation& newest) {
    is_own = belongs_to(*newest.method.holder, app);
    return false;
  });
  return is_own;
}

bool has_frames_of(Thread& thread, const App& app) {
  return any_call(thread, [&](const Method& method) { return belongs_to(*method.holder, app); });
}

bool is_in_initializer(Thread& thread) {
  return any_call(thread, [](const Method& method) { return method.info->is_class_initializer(); });
}

bool is_in_delicate_code(Thread& self, const App& app, Moment moment, std::size_t depth) {
  bool is_found = false;
  walk_stack(self, [&](const Activation& call) {
    if (depth-- == 0 || belongs_to(*call.method.holder, app)) return false;
    return !(is_found = is_delicate(call.method, moment));
  });
  return is_found;
}

// A frame keeps what it has locked, to unlock it.
bool holds_foreign_monitor(Thread& self, const App& app) {
  bool is_found = false;
  RootCallback check{[&](Object* object) {
    is_found |= lock_owner(self, object) == self.lock_id && &tenant_of(self.vm, object) != &app;
  }};
  visit_stack_roots(self, check);
  return is_found;
}

Tenant& tenant_of(Vm& vm, Object* object) {
  const Shape& shape = object->shape();
  const Arena* arena = shape.layout == Shape::Layout::arena_holder ? object->at<Arena*>(shape.special_offset) : nullptr;
  return arena != nullptr ? arena->tenant() : vm.heap.owner_of(object);
}

}  // namespace insula::vm
