// The JDK's static fields that have one value for each app. What an app sets there neither reaches its neighbours nor
// keeps it in memory.
#pragma once

#include "runtime/thread.h"
#include "tenancy/app.h"

namespace insula::vm {

// Gives the fields of `klass` that are listed their Field::scope.
void scope_statics_of(Class& klass);

// The array that holds the field for the calling thread's payer, which is an app. Filled on first use.
Object* own_statics(Thread& self, const Field& field);

// The value that the calling thread sees. Initializes the class.
Handle static_value(Thread& self, std::string_view class_name, std::string_view field);

// Whether the app has used that field.
bool has_own_value(Vm& vm, const App& app, std::string_view class_name, std::string_view field);

// Lets go of the app's own values and of its thread group. For a stopped world.
void drop_jdk_state(Vm& vm, App& app);

}  // namespace insula::vm
