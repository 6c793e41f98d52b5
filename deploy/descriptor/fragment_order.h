#pragma once

#include <cstddef>
#include <vector>

#include "deploy/descriptor/descriptor.h"

namespace insula::descriptor {

// The positions of the fragments that take part in the app, in the order that they and `web_xml` ask for (Servlet 6.1,
// 8.2.2). Throws DeployError if they ask for a cycle.
std::vector<std::size_t> order_fragments(const Descriptor& web_xml, const std::vector<Descriptor>& fragments);

}  // namespace insula::descriptor
