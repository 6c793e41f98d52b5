#include "deploy/descriptor/web_module.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <fstream>
#include <span>
#include <sstream>

#include "deploy/deploy_error.h"
#include "deploy/descriptor/class_scan.h"
#include "deploy/descriptor/fragment_conflicts.h"
#include "deploy/descriptor/fragment_order.h"
#include "deploy/descriptor/unsupported.h"
#include "deploy/descriptor/web_xml.h"

namespace insula::descriptor {
namespace {

namespace fs = std::filesystem;

// The class names in a service file: one a line, with # comments (java.util.ServiceLoader).
Names service_providers(std::string text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  Names names;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (std::string name = boost::trim_copy(line.substr(0, line.find('#'))); !name.empty()) names.push_back(name);
  }
  return names;
}

class ModuleAssembler {
 public:
  ModuleAssembler(fs::path folder, const loaders::ClassPath& inherited, Bytes max_inflated)
      : folder_(std::move(folder)), inherited_(inherited), budget_(max_inflated.count), scan_(inherited, budget_) {}

  WebModule assemble() {
    module_.class_path.add(loaders::open_folder(folder_ / "WEB-INF/classes", "WEB-INF/classes"));
    module_.class_path.add_jars(folder_ / "WEB-INF/lib", "WEB-INF/lib");
    const auto root = loaders::open_folder(folder_, "the bundle");
    if (const auto text = root->read("WEB-INF/web.xml")) {
      module_.descriptor = parse_web_xml(*text, "WEB-INF/web.xml", XmlKind::web_app);
    }

    merge_declarations();
    settle(module_.descriptor);
    find_initializers();
    for (const loaders::Source* jar : jars_) extract_resources(*jar);
    check_unsupported(*root, module_.class_path, scan_, module_.descriptor);
    return std::move(module_);
  }

 private:
  const loaders::Source& classes() const { return *module_.class_path.sources().front(); }

  // In falling precedence: web.xml, the annotations of WEB-INF/classes, then each jar's fragment and annotations.
  void merge_declarations() {
    Descriptor& merged = module_.descriptor;
    const std::span all_jars = std::span(module_.class_path.sources()).subspan(1);
    std::vector<Descriptor> fragments;
    for (const auto& jar : all_jars) {
      const auto text = budget_.read(*jar, "META-INF/web-fragment.xml");
      const std::string origin = "META-INF/web-fragment.xml in " + jar->label();
      fragments.push_back(text ? parse_web_xml(*text, origin, XmlKind::web_fragment) : Descriptor{});
    }

    // A complete descriptor turns off fragments and annotations, but not the scan: initializers still need it.
    const Descriptor own_annotations = scan_.add(classes());
    if (!merged.metadata_complete) merge(merged, own_annotations);
    Descriptor of_jars;
    FragmentConflicts conflicts(merged);
    for (const std::size_t at : order_fragments(merged, fragments)) {
      if (!merged.metadata_complete) conflicts.check(fragments[at]);
      jars_.push_back(all_jars[at].get());
      const Descriptor annotations = scan_.add(*all_jars[at]);
      if (!fragments[at].metadata_complete) merge(fragments[at], annotations);
      merge_fragment(of_jars, fragments[at]);
    }
    if (!merged.metadata_complete) merge(merged, of_jars);

    const auto asks_for_order = [](const Descriptor& fragment) {
      return fragment.before.others || fragment.after.others || !fragment.before.names.empty() ||
             !fragment.after.names.empty();
    };
    if (merged.absolute_ordering || std::ranges::any_of(fragments, asks_for_order)) {
      module_.ordered_jars.emplace();
      for (const loaders::Source* jar : jars_) module_.ordered_jars->push_back(jar->file().filename());
    }
  }

  void find_initializers() {
    std::set<std::string> seen;
    const auto search = [&](const loaders::Source& source) {
      const auto text = budget_.read(source, "META-INF/services/jakarta.servlet.ServletContainerInitializer");
      for (const std::string& name : service_providers(text.value_or(""))) {
        if (seen.insert(name).second) module_.initializers.push_back({name, scan_.handled_by(name)});
      }
    };
    for (const auto& source : inherited_.sources()) search(*source);
    search(classes());
    for (const loaders::Source* jar : jars_) search(*jar);
  }

  // The app's own file wins, then that of the first jar (Servlet 6.1, 4.6).
  void extract_resources(const loaders::Source& jar) {
    constexpr std::string_view prefix = "META-INF/resources/";
    for (const std::string& name : jar.names()) {
      if (!name.starts_with(prefix)) continue;
      const fs::path relative = fs::path(name.substr(prefix.size())).lexically_normal();
      if (relative.is_absolute() || relative.empty() || *relative.begin() == "..") {
        throw DeployError(DeployError::Kind::bad_bundle,
                          fmt::format("{} in {} leads outside the app", name, jar.label()),
                          "Remove that entry from the jar.");
      }
      const std::string text = relative;
      if (text.starts_with("WEB-INF/classes/") || text.starts_with("WEB-INF/lib/") || text == "WEB-INF/web.xml")
        continue;

      // It cannot be made if the app has a file where the jar has a folder, and then it is shadowed too.
      const fs::path target = folder_ / relative;
      std::error_code error;
      fs::create_directories(target.parent_path(), error);
      if (error == std::errc::not_a_directory || error == std::errc::file_exists || fs::exists(target, error)) continue;
      if (!(std::ofstream(target, std::ios::binary) << budget_.read(jar, name).value_or("") << std::flush)) {
        throw DeployError(DeployError::Kind::storage, fmt::format("{} in {} cannot be unpacked", name, jar.label()),
                          "Check that data_dir has free space.");
      }
    }
  }

  fs::path folder_;
  const loaders::ClassPath& inherited_;
  InflationBudget budget_;
  ClassScan scan_;
  WebModule module_;
  std::vector<const loaders::Source*> jars_;  // those that take part, in the order of their fragments
};

}  // namespace

WebModule assemble_module(const fs::path& folder, const loaders::ClassPath& inherited, Bytes max_inflated) {
  try {
    return ModuleAssembler(folder, inherited, max_inflated).assemble();
  } catch (const loaders::SourceError& error) {
    throw DeployError(DeployError::Kind::bad_bundle, error.what(),
                      "Rebuild the bundle with an intact copy of that file.");
  }
}

}  // namespace insula::descriptor
