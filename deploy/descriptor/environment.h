// An app's java:comp/env, and the rest of what Tomcat's META-INF/context.xml can say.
#pragma once

#include <string_view>

#include "config/settings.h"
#include "deploy/descriptor/descriptor.h"

namespace insula::descriptor {

// Returns what is to be bound, each entry with a "type". In falling precedence, its attributes come from `configured`,
// from `context_xml`, which is empty if the app has none, and from `app`. The other settings of `context_xml` go into
// `app`, or into its warnings. Throws DeployError.
JndiEntries read_environment(std::string_view context_xml, const JndiEntries& configured, const TextMap& properties,
                             Descriptor& app);

}  // namespace insula::descriptor
