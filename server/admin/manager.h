// Tomcat's Manager text protocol, for the deploy tools that speak it. docs/tomcat.md lists the commands.
#pragma once

#include "server/admin/call.h"

namespace insula {

// `call.name` is the command. A command that fails is still answered with 200, and "FAIL - ".
Reply run_manager_command(const AdminCall& call);
// Tomcat's Ant tasks send OPTIONS before an upload, to draw the challenge for the password.
Reply describe_manager(const AdminCall& call);

}  // namespace insula
