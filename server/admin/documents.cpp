#include "server/admin/documents.h"

#include <fmt/chrono.h>

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <boost/locale/encoding_utf.hpp>

#include "config/app_name.h"
#include "server/http/request_parser.h"

namespace insula {
namespace {

namespace json = boost::json;

// Causes quote file names and exception messages, which may hold any bytes.
std::string valid_utf8(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char>(text.begin(), text.end());
}

Reply json_reply(unsigned status, std::string_view type, const json::object& document) {
  return {status,
          fmt::format("Content-Type: {}\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n", type),
          json::serialize(document) + "\n"};
}

json::object version_document(const VersionStatus& version) {
  return {
      {"number", version.number},
      {"state", name_of(version.state)},
      {"deployed_at", fmt::format("{:%FT%TZ}", fmt::gmtime(std::chrono::system_clock::to_time_t(version.deployed_at)))},
      {"bundle_bytes", version.bundle_size},
  };
}

json::object usage_document(const vm::TenantUsage& usage) {
  return {
      {"heap_bytes", usage.heap_bytes},
      {"allocated_bytes", usage.allocated_bytes},
      {"metaspace_bytes", usage.metaspace_bytes},
      {"classes", usage.classes},
      {"threads", usage.threads},
  };
}

// Only what is enforced.
json::object limits_document(const AppSettings& settings) {
  return {{"workers", settings.workers.max}, {"queued_requests", settings.workers.queue}};
}

json::object app_document(const AppStatus& app, const Settings& settings) {
  constexpr std::array state_names{"starting", "running", "stopping", "stopped", "failed", "restarting"};
  json::array versions;
  for (const VersionStatus& version : app.versions) versions.push_back(version_document(version));
  json::object document{
      {"name", app.name},
      {"path", context_path_of(app.name) + "/"},
      {"state", state_names[static_cast<std::size_t>(app.state)]},
      {"version", nullptr},
      {"versions", std::move(versions)},
      {"restarts", app.restarts},
      {"limits", limits_document(settings.app(app.name))},
      {"usage", nullptr},
  };
  if (const VersionStatus* serving = app.serving()) {
    document["version"] = serving->number;
    if (const auto usage = vm::tenant_usage(serving->tenant)) document["usage"] = usage_document(*usage);
  }
  if (!app.failure.empty()) document["failure"] = valid_utf8(app.failure);
  return document;
}

unsigned status_for(DeployError::Kind kind) {
  switch (kind) {
    case DeployError::Kind::bad_name:
      return 400;
    case DeployError::Kind::not_found:
      return 404;
    case DeployError::Kind::conflict:
    case DeployError::Kind::busy:
      return 409;
    case DeployError::Kind::too_large:
      return 413;
    case DeployError::Kind::bad_bundle:
    case DeployError::Kind::failed_to_start:
      return 422;
    case DeployError::Kind::shutting_down:
      return 503;
    case DeployError::Kind::storage:
      return 507;
  }
  return 500;
}

}  // namespace

Reply app_reply(unsigned status, const AppStatus& app, const Settings& settings) {
  return json_reply(status, "application/json", app_document(app, settings));
}

Reply apps_reply(const std::vector<AppStatus>& apps, const Settings& settings) {
  json::array documents;
  for (const AppStatus& app : apps) documents.push_back(app_document(app, settings));
  return json_reply(200, "application/json", {{"apps", std::move(documents)}});
}

Reply problem_reply(unsigned status, std::string_view detail, std::string_view remedy) {
  json::object problem{
      {"type", "about:blank"}, {"title", reason_phrase(status)}, {"status", status}, {"detail", valid_utf8(detail)}};
  if (!remedy.empty()) problem["remedy"] = valid_utf8(remedy);
  return json_reply(status, "application/problem+json", problem);
}

Reply problem_reply(std::string_view attempt, const DeployError& error, bool previous_version_serves) {
  std::string remedy = error.remedy();
  if (previous_version_serves)
    remedy.append(remedy.empty() ? "" : " ").append("The previous version is still serving.");
  return problem_reply(status_for(error.kind()), fmt::format("{}: {}", attempt, error.what()), remedy);
}

}  // namespace insula
