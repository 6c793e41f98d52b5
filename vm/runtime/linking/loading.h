// Finding and creating classes (JVMS 5.3). Names are internal: "p/A" or "[Lp/A;".
//
// A Class& stays valid while something reaches its arena. A class found through a loader lives as long as that loader.
#pragma once

#include <string_view>
#include <vector>

#include "classfile/descriptor.h"
#include "model/loader.h"
#include "runtime/thread.h"

namespace insula::vm {

// Null if the boot loader, or one that returns null, has no such class. Passes on what a loader throws.
Class* try_load_class(Thread& self, Loader& loader, std::string_view name);

// Throws NoClassDefFoundError, caused by the loader's ClassNotFoundException.
Class& load_class(Thread& self, Loader& loader, std::string_view name);
Class& boot_class(Thread& self, std::string_view name);

// The class for a field descriptor, or for "V".
Class& load_type(Thread& self, Loader& loader, std::string_view descriptor);

Class& array_of(Thread& self, Class& component);

struct ClassDefinition {
  std::vector<std::uint8_t> bytes;
  std::shared_ptr<const ClassImage> image;  // in place of the bytes, if they have been parsed for another loader
  std::string_view name;  // what the class must be called, if not empty; a hidden class takes this name
  std::string_view source;
  Handle protection_domain;

  bool is_hidden = false;
  bool is_strong = true;           // false lets a hidden class die before its loader
  bool trust_annotations = false;  // honour the JDK's annotations outside its loaders
  Class* nest_host = nullptr;
  Handle class_data;
};

// Leaves a handle to the mirror in the caller's scope, so that a hidden class lives until the caller is done.
Class& define_class(Thread& self, Loader& loader, ClassDefinition definition);

}  // namespace insula::vm
