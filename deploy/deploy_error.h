#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace insula {

// Why a change to an app was turned down. Whoever throws it has changed nothing.
class DeployError : public std::runtime_error {
 public:
  enum class Kind {
    bad_name,
    bad_bundle,
    too_large,
    failed_to_start,  // the app's own code failed
    not_found,
    exists,    // and may not be replaced
    conflict,  // the app is not in a state for that
    busy,      // another change to the same app is under way
    storage,   // data_dir cannot be written
    shutting_down,
  };

  // `cause` names the file in the bundle, or the class, and what is wrong with it: "WEB-INF/web.xml, line 2: ...".
  // `remedy` is a whole sentence.
  DeployError(Kind kind, const std::string& cause, std::string remedy = {})
      : std::runtime_error{cause}, kind_{kind}, remedy_{std::move(remedy)} {}

  Kind kind() const { return kind_; }
  const std::string& remedy() const { return remedy_; }

 private:
  Kind kind_;
  std::string remedy_;
};

}  // namespace insula
