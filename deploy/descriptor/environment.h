// An app's java:comp/env, and the rest of what Tomcat's META-INF/context.xml can say.
#pragma once

#include "config/settings.h"
#include "deploy/descriptor/descriptor.h"
#include "loaders/source.h"

namespace insula::descriptor {

// Returns what is to be bound, each entry with a "type". In falling precedence, its attributes come from `configured`,
// from the context.xml of `bundle`, if it has one, and from `app`. The other settings of context.xml go into
// `app`, or into its warnings. Throws DeployError.
JndiEntries read_environment(const loaders::Source& bundle, const JndiEntries& configured, const TextMap& properties,
                             Descriptor& app);

}  // namespace insula::descriptor
