#pragma once

#include <string>
#include <string_view>

#include "deploy/descriptor/descriptor.h"

namespace insula::descriptor {

enum class XmlKind { web_app, web_fragment };

// Reads a descriptor of any version, in UTF-8, UTF-16 or Latin-1. Throws DeployError, naming `origin` and the line.
Descriptor parse_web_xml(std::string_view text, const std::string& origin, XmlKind kind);

}  // namespace insula::descriptor
