#pragma once

#include <string>

#include "deploy/descriptor/descriptor.h"

namespace insula::vm {
struct ClassImage;
}

namespace insula::descriptor {

// "a.b.C" for "a/b/C" and for "La/b/C;".
std::string binary_name(std::string_view internal_name_or_descriptor);

// Adds what @WebServlet, @WebFilter and @WebListener declare on the class (Servlet 6.1, 8.1).
void read_web_annotations(const vm::ClassImage& image, const std::string& origin, Descriptor& into);

// The binary names in the class's @HandlesTypes.
Names handled_types(const vm::ClassImage& image);

}  // namespace insula::descriptor
