#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "deploy/descriptor/descriptor.h"
#include "loaders/class_path.h"

namespace insula::descriptor {

// Counts what is inflated from the jars within a bundle, which the bundle's own limit does not see.
class InflationBudget {
 public:
  explicit InflationBudget(std::uint64_t bytes) : limit_(bytes) {}

  // As Source::read. Throws DeployError once the budget is spent.
  std::optional<std::string> read(const loaders::Source& source, const std::string& name);

 private:
  std::uint64_t limit_;
  std::uint64_t spent_ = 0;
};

// What the class files of an app say about each other. No class is loaded, and all names are binary ones ("a.b.C").
class ClassScan {
 public:
  // `inherited` is what the app's parent loaders have.
  ClassScan(const loaders::ClassPath& inherited, InflationBudget& budget) : inherited_(inherited), budget_(budget) {}

  // Reads every class of `source` that no earlier source had, and returns what their annotations declare. Throws
  // DeployError for a class from a newer Java.
  Descriptor add(const loaders::Source& source);

  // The app's classes that `initializer` asks for with @HandlesTypes, sorted (Servlet 6.1, 8.2.4).
  Names handled_by(const std::string& initializer);

  // The classes that have `annotation`, on themselves or on a member, sorted.
  Names annotated_with(const std::string& annotation) const;

  // The first class, by name, whose direct supertype or annotation is in the package `prefix` ("javax.servlet.").
  std::optional<std::string> first_user_of(std::string_view prefix) const;

 private:
  struct Summary {
    Names supertypes;
    Names annotations;
    Names handles;
    bool is_own = true;
  };

  const Summary* find_or_inherit(const std::string& name);
  void link_subtypes();

  const loaders::ClassPath& inherited_;
  InflationBudget& budget_;
  std::unordered_map<std::string, Summary> classes_;
  std::unordered_map<std::string, Names> subtypes_;  // direct ones; filled on first use
};

}  // namespace insula::descriptor
