#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "deploy/deployer.h"

namespace insula {

// Deploys the WARs and JARs of a folder under their names, again when they change, and undeploys those that go. It
// looks instead of being notified, as a shared volume reports no changes that other machines make.
class WatchedFolder {
 public:
  // Creates the folder if need be. Throws std::runtime_error, with one line for the operator.
  WatchedFolder(std::filesystem::path folder, Deployer& deployer, const BundleStore& store);

  // Acts on what has stayed the same since the last call; the first call, on all that it finds. Waits for that.
  void scan();

 private:
  struct Sighting {
    std::filesystem::path file;  // empty if it has gone
    std::string stamp;           // changes when the file does
    bool operator==(const Sighting&) const = default;
  };
  struct Watch {
    Sighting last;
    bool is_settled = false;  // `last` has been acted on
  };

  std::map<std::string, Sighting> look() const;
  // Each returns false if it is to be tried again.
  bool deploy(const std::string& name, const Sighting& sighting);
  bool undeploy(const std::string& name);
  std::filesystem::path record_of(const std::string& name) const { return store_.folder_of(name) / "watched"; }

  const std::filesystem::path folder_;
  Deployer& deployer_;
  const BundleStore& store_;
  std::map<std::string, Watch> watches_;
  bool has_scanned_ = false;
  bool was_readable_ = true;
};

}  // namespace insula
