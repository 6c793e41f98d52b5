#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <string>
#include <vector>

#include "deploy/descriptor/survey.h"

namespace insula::descriptor {

// What the class files of an app say about each other. No class is loaded, and all names are binary ones ("a.b.C").
class ClassScan {
 public:
  // `inherited` is what the app's parent loaders have.
  explicit ClassScan(const loaders::ClassPath& inherited) : inherited_(inherited) {}

  // Takes in the classes of `source` that no earlier source had, and returns what their annotations declare. `survey`
  // must outlive the scan. Throws DeployError for a class from a newer Java.
  Descriptor add(const loaders::Source& source, const Survey& survey);

  // The app's classes that `initializer` asks for with @HandlesTypes, sorted (Servlet 6.1, 8.2.4).
  Names handled_by(const std::string& initializer);

 private:
  struct Known {
    const ClassSummary* summary;
    bool is_own;
  };

  template <class Value>
  using ByName = boost::unordered_flat_map<std::string_view, Value, std::hash<std::string_view>>;

  Names annotated_with(const std::string& annotation) const;
  const ClassSummary* find_or_inherit(std::string_view name);
  void link_subtypes();

  const loaders::ClassPath& inherited_;
  std::deque<ClassSummary> inherited_summaries_;
  // The views are of the summaries.
  ByName<Known> classes_;
  ByName<std::vector<std::string_view>> subtypes_;  // direct ones; filled on first use
};

}  // namespace insula::descriptor
