#pragma once

#include <boost/json/value.hpp>
#include <filesystem>
#include <optional>
#include <string>

#include "config/settings.h"
#include "server/cli/admin_client.h"

namespace insula {

// The commands that are clients of the admin API. Each prints its result, or throws std::runtime_error.
class AppCommands {
 public:
  // With `as_json`, the API's own documents are printed, errors included.
  AppCommands(AdminClient client, bool as_json) : client_{std::move(client)}, as_json_{as_json} {}

  void deploy(const std::filesystem::path& bundle, const std::string& name) const;
  void undeploy(const std::string& name) const;
  // `action` is rollback, start, stop or reload.
  void change(const std::string& name, const std::string& action, const std::string& query = {}) const;
  void collect() const;

  void list() const;
  void show(const std::string& name) const;
  void logs(const std::string& name, unsigned lines, bool follows) const;
  void threads(const std::string& name) const;
  void which(const std::string& name, const std::string& class_name) const;
  void leaks() const;
  // Goes on until it is interrupted, unless it is to print `once` or its output is no terminal. In top.cpp.
  void top(Duration interval, bool once) const;

 private:
  // Throws for an error. Empty if there is nothing left for the caller to print.
  std::optional<boost::json::value> unprinted(const AdminClient::Answer& answer) const;
  boost::json::value document_of(const AdminClient::Answer& answer) const;
  void print_text(const AdminClient::Answer& answer) const;

  AdminClient client_;
  bool as_json_;
};

}  // namespace insula
