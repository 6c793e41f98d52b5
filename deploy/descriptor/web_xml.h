#pragma once

#include <string>
#include <string_view>

#include "deploy/descriptor/descriptor.h"
#include "deploy/descriptor/xml_entities.h"

namespace insula::descriptor {

enum class XmlKind { web_app, web_fragment };

// Reads a descriptor of any version, filling in the app's system `properties`. Throws DeployError, naming `origin` and
// the line.
Descriptor parse_web_xml(std::string_view text, const std::string& origin, XmlKind kind, const TextMap& properties = {},
                         const XmlHome& home = {});

}  // namespace insula::descriptor
