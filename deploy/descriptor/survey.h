// All that deployment wants to know about the contents of one jar or folder. It depends on nothing else, so a jar is
// surveyed once for all the versions that share it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "deploy/descriptor/descriptor.h"
#include "deploy/descriptor/inflation_budget.h"
#include "loaders/class_path.h"

namespace insula::descriptor {

// Names are binary ones ("a.b.C").
struct ClassSummary {
  enum class Flaw { none, malformed, too_new };

  std::string name;
  Names supertypes;
  Names annotations;  // on the class or on a member, sorted
  Names handles;      // its @HandlesTypes
  Flaw flaw = Flaw::none;
  int version = 0;

  std::string file() const;
};

ClassSummary summarize_class(const std::string& name, const std::string& bytes);

struct Survey {
  std::vector<ClassSummary> classes;
  Names resources;  // the entries under META-INF/resources
  // How many more of its classes are written against javax than against jakarta. In a jar only supertypes and
  // annotations count, since libraries mention what they merely can work with.
  int javax_lead = 0;
  bool names_jsp_factory = false;  // as compiled pages do
  bool names_websocket = false;
  bool names_websocket_server = false;
  bool has_tag_library_listeners = false;
};

using Surveys = std::vector<std::shared_ptr<const Survey>>;

// One for each source, in their order. Those that are not known yet are made side by side. Throws DeployError and
// loaders::SourceError.
Surveys survey(const loaders::ClassPath& class_path, InflationBudget& budget);

// Whether the file is a JSP page, a part of one or a tag file.
bool is_page(std::string_view name);

bool page_names_websocket(std::string_view page);

// Whether the text of a TLD has a <listener>.
bool declares_listener(std::string_view tag_library);

}  // namespace insula::descriptor
