#include "deploy/descriptor/web_module.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <limits>
#include <span>
#include <sstream>

#include "deploy/deploy_error.h"
#include "deploy/descriptor/class_scan.h"
#include "deploy/descriptor/environment.h"
#include "deploy/descriptor/fragment_conflicts.h"
#include "deploy/descriptor/fragment_order.h"
#include "deploy/descriptor/jar_resources.h"
#include "deploy/descriptor/purpose.h"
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
  ModuleAssembler(fs::path folder, const Surroundings& surroundings)
      : folder_(std::move(folder)),
        surroundings_(surroundings),
        budget_(surroundings.max_inflated.count),
        scan_(surroundings.inherited) {}

  WebModule assemble() {
    take_stock();
    const bool is_old = is_written_for_javax(contents_);
    if (is_old) {
      surroundings_.convert_from_javax();
      take_stock();
    }
    module_.descriptor = read_web_app("WEB-INF/web.xml");
    merge_declarations();
    merge(module_.descriptor, read_web_app("WEB-INF/tomcat-web.xml"));
    settle(module_.descriptor);
    module_.environment =
        read_environment(*contents_.root, surroundings_.jndi, surroundings_.properties, module_.descriptor);
    InflationBudget unlimited(std::numeric_limits<std::uint64_t>::max());
    const Surveys shared = survey(surroundings_.shared, unlimited);
    find_initializers(shared);
    for (const std::size_t at : jars_) add_resources(source(at), *contents_.surveys[at]);
    check_has_purpose(module_, contents_);
    if (may_use_websocket(contents_, shared)) {
      for (const auto& jar : surroundings_.websocket_client.sources()) module_.class_path.add(jar);
    }
    if (is_old) {
      for (const auto& jar : surroundings_.legacy.sources()) module_.class_path.add(jar);
    }
    return std::move(module_);
  }

 private:
  static constexpr std::size_t classes = 0;  // the position of WEB-INF/classes

  const loaders::Source& source(std::size_t at) const { return *module_.class_path.sources()[at]; }

  void take_stock() {
    loaders::ClassPath path;
    path.add(loaders::open_folder(folder_ / "WEB-INF/classes", "WEB-INF/classes"));
    path.add_jars(folder_ / "WEB-INF/lib", "WEB-INF/lib");
    module_.class_path = std::move(path);
    const auto root = loaders::open_folder(folder_, "the bundle");
    InflationBudget budget(surroundings_.max_inflated.count);
    contents_ = {root, root->names(), survey(module_.class_path, budget)};
  }

  Descriptor read_web_app(const std::string& entry) const {
    const auto text = contents_.root->read(entry);
    if (!text) return {};
    return parse_web_xml(*text, entry, XmlKind::web_app, surroundings_.properties, {contents_.root.get(), entry});
  }

  // In falling precedence: web.xml, the annotations of WEB-INF/classes, then each jar's fragment and annotations.
  void merge_declarations() {
    Descriptor& merged = module_.descriptor;
    const std::span all_jars = std::span(module_.class_path.sources()).subspan(1);
    std::vector<Descriptor> fragments;
    for (const auto& jar : all_jars) {
      const auto text = budget_.read(*jar, "META-INF/web-fragment.xml");
      const std::string origin = "META-INF/web-fragment.xml in " + jar->label();
      fragments.push_back(text ? parse_web_xml(*text, origin, XmlKind::web_fragment, surroundings_.properties,
                                               {jar.get(), "META-INF/web-fragment.xml"})
                               : Descriptor{});
    }

    // A complete descriptor turns off fragments and annotations, but not the scan: initializers still need it.
    const Descriptor own_annotations = scan_.add(source(classes), *contents_.surveys[classes]);
    Descriptor own = own_fragment();
    if (!own.metadata_complete) merge(own, own_annotations);
    if (!merged.metadata_complete) merge(merged, own);
    Descriptor of_jars;
    FragmentConflicts conflicts(merged);
    for (const std::size_t at : order_fragments(merged, fragments)) {
      if (!merged.metadata_complete) conflicts.check(fragments[at]);
      jars_.push_back(at + 1);
      const Descriptor annotations = scan_.add(*all_jars[at], *contents_.surveys[at + 1]);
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
      for (const std::size_t at : jars_) module_.ordered_jars->push_back(source(at).file().filename());
    }
  }

  // Only a plain JAR has one, which unpacking has put there.
  Descriptor own_fragment() const {
    const auto text = contents_.root->read("WEB-INF/web-fragment.xml");
    if (!text || contents_.root->read("WEB-INF/classes/META-INF/web-fragment.xml") != text) return {};
    return parse_web_xml(*text, "META-INF/web-fragment.xml", XmlKind::web_fragment, surroundings_.properties,
                         {&source(classes), "META-INF/web-fragment.xml"});
  }

  void find_initializers(const Surveys& shared) {
    std::set<std::string> seen;
    const auto add = [&](const Names& names) {
      for (const std::string& name : names) {
        if (is_replaced_initializer(name) || !seen.insert(name).second) continue;
        module_.initializers.push_back({name, scan_.handled_by(name)});
      }
    };
    const auto search = [&](const loaders::Source& place) {
      constexpr const char* file = "META-INF/services/jakarta.servlet.ServletContainerInitializer";
      add(service_providers(budget_.read(place, file).value_or("")));
    };
    add(services_for(contents_, shared));
    for (const auto& jar : surroundings_.shared.sources()) search(*jar);
    search(source(classes));
    for (const std::size_t at : jars_) search(source(at));
  }

  void add_resources(const loaders::Source& jar, const Survey& found) {
    if (found.resources.empty()) return;
    const auto resources =
        jar.fact<JarResources>([&] { return JarResources(surroundings_.scratch_path(), jar, found, budget_); });
    module_.resource_folders.push_back(resources->folder());
    contents_.files.insert(contents_.files.end(), resources->files().begin(), resources->files().end());
  }

  fs::path folder_;
  const Surroundings& surroundings_;
  InflationBudget budget_;
  Contents contents_;
  ClassScan scan_;
  WebModule module_;
  std::vector<std::size_t> jars_;  // the positions of those that take part, in the order of their fragments
};

}  // namespace

WebModule assemble_module(const fs::path& folder, const Surroundings& surroundings) {
  try {
    return ModuleAssembler(folder, surroundings).assemble();
  } catch (const loaders::SourceError& error) {
    throw DeployError(DeployError::Kind::bad_bundle, error.what(),
                      "Rebuild the bundle with an intact copy of that file.");
  }
}

}  // namespace insula::descriptor
