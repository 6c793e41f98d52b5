#include "runtime/fields.h"

#include <fmt/core.h>

#include "model/loader.h"

namespace insula::vm {

Field& jdk_field(const Class& klass, std::string_view name) {
  for (const Class* holder = &klass; holder != nullptr; holder = holder->super) {
    if (!holder->loader->is_jdk) continue;
    for (Field& field : holder->fields) {
      if (field.name() == name) return field;
    }
  }
  fatal(fmt::format("this JDK's {} has no field {}", klass.external_name(), name));
}

}  // namespace insula::vm
