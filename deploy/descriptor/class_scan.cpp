#include "deploy/descriptor/class_scan.h"

#include <fmt/core.h>

#include <algorithm>

#include "classfile/annotations.h"
#include "deploy/deploy_error.h"
#include "deploy/descriptor/web_annotations.h"

namespace insula::descriptor {
namespace {

[[noreturn]] void refuse_newer_class(int version, const std::string& origin) {
  constexpr int version_of_java_0 = vm::newest_class_version - loaders::java_release;
  throw DeployError(DeployError::Kind::bad_bundle,
                    fmt::format("{} has class-file version {} (Java {}); Insula runs up to {} (Java {})", origin,
                                version, version - version_of_java_0, vm::newest_class_version, loaders::java_release),
                    fmt::format("Recompile it with --release {0}, or use a release of the library for Java {0}.",
                                loaders::java_release));
}

bool has_web_annotation(const ClassSummary& summary) {
  return std::ranges::any_of(summary.annotations,
                             [](const std::string& type) { return type.starts_with("jakarta.servlet.annotation."); });
}

std::string_view package_of(const ClassSummary& summary) {
  return std::string_view(summary.name).substr(0, summary.name.rfind('.') + 1);
}

// JLine, for one, has a few classes in a package of their own that it loads only where they can run. A lone
// one, or one among older neighbours, is a fault of the build.
bool keeps_newer_code_apart(const Survey& library) {
  std::set<std::string_view> usable;
  std::vector<std::string_view> newer;
  for (const ClassSummary& each : library.classes) {
    if (each.flaw == ClassSummary::Flaw::too_new) {
      newer.push_back(package_of(each));
    } else {
      usable.insert(package_of(each));
    }
  }
  return newer.size() > 1 && 2 * newer.size() < library.classes.size() &&
         std::ranges::none_of(newer, [&](std::string_view package) { return usable.contains(package); });
}

}  // namespace

Descriptor ClassScan::add(const loaders::Source& source, const Survey& survey) {
  Descriptor declared;
  bool may_have_newer = false;
  for (const ClassSummary& each : survey.classes) {
    if (!classes_.try_emplace(each.name, Known{&each, true}).second) continue;
    if (each.flaw == ClassSummary::Flaw::too_new) {
      may_have_newer = may_have_newer || (source.is_jar() && keeps_newer_code_apart(survey));
      if (!may_have_newer) refuse_newer_class(each.version, place_of(source, each.file()));
      declared.warnings.insert(
          fmt::format("{} has code for a newer Java in {}*, which cannot be loaded", source.label(), package_of(each)));
    }
    // It is a ClassFormatError to whoever loads it, and harmless if nobody does.
    if (each.flaw == ClassSummary::Flaw::malformed) {
      declared.warnings.insert(place_of(source, each.file()) + " is malformed, so its annotations have no effect");
    }
    if (has_web_annotation(each)) {
      const std::string bytes = source.read(each.file()).value_or("");
      read_web_annotations(*vm::parse_class({bytes.begin(), bytes.end()}, vm::Trust::trusted),
                           place_of(source, each.file()), declared);
    }
  }
  return declared;
}

Names ClassScan::handled_by(const std::string& initializer) {
  const ClassSummary* summary = find_or_inherit(initializer);
  if (summary == nullptr || summary->handles.empty()) return {};
  link_subtypes();

  std::set<std::string> found;
  for (std::vector<std::string_view> pending(summary->handles.begin(), summary->handles.end()); !pending.empty();) {
    const auto below = subtypes_.find(pending.back());
    pending.pop_back();
    if (below == subtypes_.end()) continue;
    std::ranges::copy_if(below->second, std::back_inserter(pending),
                         [&](std::string_view name) { return found.emplace(name).second; });
  }
  for (const std::string& type : summary->handles) {
    std::ranges::copy(annotated_with(type), std::inserter(found, found.end()));
  }
  std::erase_if(found, [&](const std::string& name) { return !classes_.at(name).is_own; });
  return {found.begin(), found.end()};
}

Names ClassScan::annotated_with(const std::string& annotation) const {
  Names names;
  for (const auto& [name, known] : classes_) {
    if (std::ranges::binary_search(known.summary->annotations, annotation)) names.emplace_back(name);
  }
  return names;
}

const ClassSummary* ClassScan::find_or_inherit(std::string_view name) {
  if (const auto known = classes_.find(name); known != classes_.end()) return known->second.summary;
  const ClassSummary wanted{.name = std::string(name)};
  const auto source = inherited_.find(wanted.file());
  if (!source) return nullptr;
  const ClassSummary& summary = inherited_summaries_.emplace_back(
      summarize_class(wanted.name, inherited_.sources()[*source]->read(wanted.file()).value_or("")));
  if (summary.name != name) return nullptr;
  classes_.emplace(summary.name, Known{&summary, false});
  return &summary;
}

// A class may be a subtype by way of the APIs or of shared_lib, so their classes are read as they are met.
void ClassScan::link_subtypes() {
  if (!subtypes_.empty()) return;
  std::vector<const ClassSummary*> pending;
  pending.reserve(classes_.size());
  for (const auto& [name, known] : classes_) pending.push_back(known.summary);
  while (!pending.empty()) {
    const ClassSummary& summary = *pending.back();
    pending.pop_back();
    for (const std::string& supertype : summary.supertypes) {
      std::vector<std::string_view>& below = subtypes_[supertype];
      if (below.empty() && !classes_.contains(supertype)) {
        if (const ClassSummary* inherited = find_or_inherit(supertype)) pending.push_back(inherited);
      }
      below.push_back(summary.name);
    }
  }
}

}  // namespace insula::descriptor
