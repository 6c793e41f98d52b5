#pragma once

#include <filesystem>
#include <string>

#include "server/cli/admin_client.h"

namespace insula {

// The commands that are clients of the admin API. Each prints its result, or throws std::runtime_error.
class AppCommands {
 public:
  // With `as_json`, the API's own documents are printed, errors included.
  AppCommands(AdminClient client, bool as_json) : client_{std::move(client)}, as_json_{as_json} {}

  void deploy(const std::filesystem::path& bundle, const std::string& name) const;
  void undeploy(const std::string& name) const;
  void list() const;

 private:
  // Returns whether the caller has still to print it.
  bool check(const AdminClient::Answer& answer) const;

  AdminClient client_;
  bool as_json_;
};

}  // namespace insula
