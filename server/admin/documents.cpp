#include "server/admin/documents.h"

#include <fmt/chrono.h>

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <boost/locale/encoding_utf.hpp>

#include "config/app_name.h"
#include "server/http/request_parser.h"
#include "server/metrics/request_metrics.h"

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

json::array text_array(const std::vector<std::string>& texts) {
  json::array array;
  for (const std::string& text : texts) array.emplace_back(valid_utf8(text));
  return array;
}

json::object bundle_document(std::uint64_t number, std::chrono::system_clock::time_point time, std::uint64_t size) {
  return {
      {"number", number},
      {"deployed_at", fmt::format("{:%FT%TZ}", fmt::gmtime(std::chrono::system_clock::to_time_t(time)))},
      {"bundle_bytes", size},
  };
}

json::object usage_document(const vm::TenantUsage& usage) {
  json::object hits;
  for (std::size_t i = 0; i < vm::limit_names.size(); ++i) hits[vm::limit_names[i]] = usage.limit_hits[i];
  return {
      {"heap_bytes", usage.heap_bytes},
      {"live_bytes", usage.live_bytes},
      {"allocated_bytes", usage.allocated_bytes},
      {"metaspace_bytes", usage.metaspace_bytes},
      {"direct_memory_bytes", usage.direct_memory_bytes},
      {"classes", usage.classes},
      {"threads", usage.threads},
      {"open_files", usage.open_files},
      {"cpu_seconds", std::chrono::duration<double>{usage.cpu_time}.count()},
      {"limit_hits", std::move(hits)},
  };
}

// Only those that are set.
json::object limits_document(const AppStatus& app) {
  const AppLimits& limits = app.limits;
  json::object document{{"workers", app.workers.max}, {"queued_requests", app.workers.queue}};
  if (limits.heap) document["heap_bytes"] = limits.heap->count;
  if (limits.metaspace) document["metaspace_bytes"] = limits.metaspace->count;
  if (limits.direct_memory) document["direct_memory_bytes"] = limits.direct_memory->count;
  if (limits.threads) document["threads"] = *limits.threads;
  if (limits.open_files) document["open_files"] = *limits.open_files;
  if (limits.cpu) document["cpu_cores"] = *limits.cpu;
  if (limits.request_time) document["request_seconds"] = std::chrono::duration<double>{*limits.request_time}.count();
  return document;
}

json::object requests_document(const RequestMetrics* requests) {
  std::uint64_t total = 0;
  std::uint64_t errors = 0;
  if (requests != nullptr) {
    for (const auto& [status, count] : requests->counts_by_status()) {
      total += count;
      if (status >= 500) errors += count;
    }
  }
  return {{"total", total}, {"errors", errors}};
}

json::object app_document(const AppStatus& app, const RequestMetricsByApp& requests) {
  constexpr std::array state_names{"starting", "running", "stopping", "stopped", "failed", "restarting"};
  json::array versions;
  for (const VersionStatus& version : app.versions) {
    json::object described = bundle_document(version.number, version.deployed_at, version.bundle_size);
    described["state"] = name_of(version.state);
    versions.push_back(std::move(described));
  }
  json::array history;
  for (const StoredBundle& kept : app.history)
    history.push_back(bundle_document(kept.number, kept.deployed_at, kept.size));
  json::object document{
      {"name", app.name},
      {"path", context_path_of(app.name) + "/"},
      {"state", state_names[static_cast<std::size_t>(app.state)]},
      {"version", nullptr},
      {"versions", std::move(versions)},
      {"history", std::move(history)},
      {"restarts", app.restarts},
      {"limits", limits_document(app)},
      {"usage", nullptr},
      {"requests", requests_document(requests.find(app.name).get())},
  };
  if (const VersionStatus* serving = app.serving()) {
    document["version"] = serving->number;
    if (const auto usage = vm::tenant_usage(serving->tenant)) document["usage"] = usage_document(*usage);
  }
  if (!app.failure.empty()) document["failure"] = valid_utf8(app.failure);
  return document;
}

json::object copy_document(const LoaderChain::Copy& copy) {
  return {{"loader", valid_utf8(copy.loader)}, {"source", valid_utf8(copy.source)}};
}

unsigned status_for(DeployError::Kind kind) {
  switch (kind) {
    case DeployError::Kind::bad_name:
      return 400;
    case DeployError::Kind::not_found:
      return 404;
    case DeployError::Kind::exists:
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

Reply app_reply(unsigned status, const AppStatus& app, const RequestMetricsByApp& requests) {
  return json_reply(status, "application/json", app_document(app, requests));
}

Reply apps_reply(const std::vector<AppStatus>& apps, const RequestMetricsByApp& requests) {
  json::array documents;
  for (const AppStatus& app : apps) documents.push_back(app_document(app, requests));
  return json_reply(200, "application/json", {{"apps", std::move(documents)}});
}

Reply loaders_reply(const LoaderChain& chain) {
  json::array documents;
  for (const LoaderChain::Loader& loader : chain.loaders) {
    documents.push_back(json::object{{"name", valid_utf8(loader.name)}, {"sources", text_array(loader.sources)}});
  }
  return json_reply(200, "application/json", {{"loaders", std::move(documents)}});
}

Reply class_reply(std::string_view name, const LoaderChain& chain) {
  json::array shadows;
  for (const LoaderChain::Copy& copy : std::span{chain.copies}.subspan(1)) shadows.push_back(copy_document(copy));
  json::object document = copy_document(chain.copies.front());
  document["class"] = name;
  document["shadows"] = std::move(shadows);
  return json_reply(200, "application/json", document);
}

Reply leaks_reply(const std::vector<vm::Leak>& leaks) {
  json::array documents;
  for (const vm::Leak& leak : leaks) {
    documents.push_back(json::object{{"app", leak.app},
                                     {"version", leak.version},
                                     {"bytes", leak.bytes},
                                     {"path", text_array(leak.path)},
                                     {"remedy", valid_utf8(leak.remedy)},
                                     {"reclaimed", leak.is_reclaimed}});
  }
  return json_reply(200, "application/json", {{"leaks", std::move(documents)}});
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
  return problem_reply(status_for(error.kind()), fmt::format("{}{}", attempt, error.what()), remedy);
}

}  // namespace insula
