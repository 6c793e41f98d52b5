// The JSON that the admin API answers with, as docs/admin-api.md describes it.
#pragma once

#include <string_view>
#include <vector>

#include "deploy/deploy_error.h"
#include "deploy/deployer.h"
#include "server/http/dispatcher.h"

namespace insula {

class RequestMetricsByApp;

Reply app_reply(unsigned status, const AppStatus& app, const RequestMetricsByApp& requests);
Reply apps_reply(const std::vector<AppStatus>& apps, const RequestMetricsByApp& requests);
Reply loaders_reply(const LoaderChain& chain);
// `chain` has a copy of the class.
Reply class_reply(std::string_view name, const LoaderChain& chain);
Reply leaks_reply(const std::vector<vm::Leak>& leaks);

// RFC 9457. `attempt` opens the detail: "cannot deploy "shop": ".
Reply problem_reply(unsigned status, std::string_view detail, std::string_view remedy = {});
Reply problem_reply(std::string_view attempt, const DeployError& error, bool previous_version_serves = false);

}  // namespace insula
