#include "deploy/descriptor/class_scan.h"

#include <fmt/core.h>

#include <algorithm>

#include "classfile/annotations.h"
#include "deploy/deploy_error.h"
#include "deploy/descriptor/web_annotations.h"

namespace insula::descriptor {
namespace {

constexpr std::string_view class_suffix = ".class";

bool is_loadable_class(std::string_view name) {
  return name.ends_with(class_suffix) && !name.starts_with("META-INF/") && !name.ends_with("module-info.class");
}

std::string place_of(const loaders::Source& source, const std::string& name) {
  return fmt::format(fmt::runtime(source.is_jar() ? "{0} in {1}" : "{1}/{0}"), name, source.label());
}

void check_class_version(const std::string& bytes, const std::string& origin) {
  if (bytes.size() < 8 || !bytes.starts_with("\xCA\xFE\xBA\xBE")) return;
  const int version = vm::read_u16(reinterpret_cast<const std::uint8_t*>(bytes.data()) + 6);
  if (version <= vm::newest_class_version) return;
  constexpr int version_of_java_0 = vm::newest_class_version - loaders::java_release;
  throw DeployError(DeployError::Kind::bad_bundle,
                    fmt::format("{} has class-file version {} (Java {}); Insula runs up to {} (Java {})", origin,
                                version, version - version_of_java_0, vm::newest_class_version, loaders::java_release),
                    fmt::format("Recompile it with --release {0}, or use a release of the library for Java {0}.",
                                loaders::java_release));
}

// Null for a malformed class: it is a ClassFormatError to whoever loads it, and harmless if nobody does.
std::unique_ptr<vm::ClassImage> try_parse_class(const std::string& bytes) {
  try {
    return vm::parse_class({bytes.begin(), bytes.end()}, vm::Trust::trusted);
  } catch (const vm::MalformedClass&) {
    return nullptr;
  }
}

Names supertypes_of(const vm::ClassImage& image) {
  Names names{binary_name(image.super_name)};
  for (const std::string_view name : image.interface_names) names.push_back(binary_name(name));
  return names;
}

Names annotation_types_of(const vm::ClassImage& image) {
  std::set<std::string> types;
  const auto collect = [&](vm::Attributes attributes) {
    for (const vm::Annotation& each : vm::visible_annotations(image, attributes)) types.insert(binary_name(each.type));
  };
  collect(image.attributes);
  for (const vm::FieldInfo& field : image.fields) collect(field.attributes);
  for (const vm::MethodInfo& method : image.methods) collect(method.attributes);
  return {types.begin(), types.end()};
}

}  // namespace

std::optional<std::string> InflationBudget::read(const loaders::Source& source, const std::string& name) {
  std::optional<std::string> bytes = source.read(name);
  if (bytes && (spent_ += bytes->size()) > limit_) {
    throw DeployError(DeployError::Kind::too_large,
                      fmt::format("{}: the bundle's jars expand to more than {} bytes", place_of(source, name), limit_),
                      "Remove libraries, or raise bundles.max_expanded_size.");
  }
  return bytes;
}

Descriptor ClassScan::add(const loaders::Source& source) {
  Descriptor declared;
  for (const std::string& file : source.names()) {
    if (!is_loadable_class(file)) continue;
    const std::string name = binary_name(file.substr(0, file.size() - class_suffix.size()));
    if (classes_.contains(name)) continue;

    const std::string origin = place_of(source, file);
    const std::string bytes = budget_.read(source, file).value_or("");
    check_class_version(bytes, origin);
    const auto image = try_parse_class(bytes);
    if (!image) {
      declared.warnings.insert(origin + " is malformed, so its annotations have no effect");
    } else if (binary_name(image->name) == name) {
      classes_[name] = {supertypes_of(*image), annotation_types_of(*image), handled_types(*image)};
      read_web_annotations(*image, origin, declared);
    }
  }
  return declared;
}

Names ClassScan::handled_by(const std::string& initializer) {
  const Summary* summary = find_or_inherit(initializer);
  if (summary == nullptr || summary->handles.empty()) return {};
  link_subtypes();

  std::set<std::string> found;
  for (Names pending = summary->handles; !pending.empty();) {
    const auto below = subtypes_.find(pending.back());
    pending.pop_back();
    if (below == subtypes_.end()) continue;
    std::ranges::copy_if(below->second, std::back_inserter(pending),
                         [&](const std::string& name) { return found.insert(name).second; });
  }
  for (const std::string& type : summary->handles) {
    std::ranges::copy(annotated_with(type), std::inserter(found, found.end()));
  }
  std::erase_if(found, [&](const std::string& name) { return !classes_.at(name).is_own; });
  return {found.begin(), found.end()};
}

Names ClassScan::annotated_with(const std::string& annotation) const {
  Names names;
  for (const auto& [name, summary] : classes_) {
    if (std::ranges::binary_search(summary.annotations, annotation)) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::optional<std::string> ClassScan::first_user_of(std::string_view prefix) const {
  const auto in_package = [&](const std::string& name) { return name.starts_with(prefix); };
  std::optional<std::string> first;
  for (const auto& [name, summary] : classes_) {
    if (!summary.is_own || in_package(name) || (first && *first < name)) continue;
    if (std::ranges::any_of(summary.supertypes, in_package) || std::ranges::any_of(summary.annotations, in_package)) {
      first = name;
    }
  }
  return first;
}

const ClassScan::Summary* ClassScan::find_or_inherit(const std::string& name) {
  if (const auto known = classes_.find(name); known != classes_.end()) return &known->second;
  std::string file = name;
  std::ranges::replace(file, '.', '/');
  file += class_suffix;
  const auto source = inherited_.find(file);
  const auto image = source ? try_parse_class(inherited_.sources()[*source]->read(file).value_or("")) : nullptr;
  if (!image) return nullptr;
  return &(classes_[name] = {.supertypes = supertypes_of(*image), .handles = handled_types(*image), .is_own = false});
}

// A class may be a subtype by way of the APIs or of shared_lib, so their classes are read as they are met.
void ClassScan::link_subtypes() {
  if (!subtypes_.empty()) return;
  Names pending;
  for (const auto& [name, summary] : classes_) pending.push_back(name);
  while (!pending.empty()) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    for (const std::string& supertype : classes_.at(name).supertypes) {
      Names& below = subtypes_[supertype];
      if (below.empty() && !classes_.contains(supertype) && find_or_inherit(supertype)) pending.push_back(supertype);
      below.push_back(name);
    }
  }
}

}  // namespace insula::descriptor
