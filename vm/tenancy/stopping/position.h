// Where a thread stands, as far as it matters for stopping it, holding it back or refusing it memory.
#pragma once

#include "model/loader.h"
#include "runtime/thread.h"
#include "tenancy/app.h"

namespace insula::vm {

inline bool belongs_to(const Class& klass, const App& app) { return &klass.arena->tenant() == &app; }

// Of a shared library or of the container.
inline bool is_shared_code(const Class& klass) { return klass.arena->tenant().is_system() && !klass.loader->is_jdk; }

// `thread` is the calling thread, or the world is stopped.
bool is_at_code_of(Thread& thread, const App& app);
bool has_frames_of(Thread& thread, const App& app);
bool is_in_initializer(Thread& thread);

// The lock queues can cancel a thread that is about to park, so they are then not delicate.
enum class Moment : bool { any, parking };

// Whether one of the newest `depth` calls, above the app's own code, updates a structure of the JDK that an unexpected
// error would leave broken, or that a wait would keep from other tenants.
bool is_in_delicate_code(Thread& self, const App& app, Moment moment = Moment::any, std::size_t depth = SIZE_MAX);

// Whether it has locked an object that is not the app's.
bool holds_foreign_monitor(Thread& self, const App& app);

// The tenant of a mirror's or a loader's arena; for any other object, that of its region.
Tenant& tenant_of(Vm& vm, Object* object);

}  // namespace insula::vm
