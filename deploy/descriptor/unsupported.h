#pragma once

#include "deploy/descriptor/class_scan.h"
#include "deploy/descriptor/descriptor.h"
#include "loaders/class_path.h"

namespace insula::descriptor {

// Adds a warning to `merged` for each thing that the app in `root` uses and Insula lacks. Throws DeployError for an app
// that could do nothing at all.
void check_unsupported(const loaders::Source& root, const loaders::ClassPath& class_path, const ClassScan& scan,
                       Descriptor& merged);

}  // namespace insula::descriptor
