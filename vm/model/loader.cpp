#include "model/loader.h"

#include "model/class.h"

namespace insula::vm {

Serial next_serial() {
  static std::atomic<std::uint64_t> last;
  return Serial{++last};
}

Class* Loader::class_named(std::string_view name, std::uint32_t hash) const {
  return class_with_id(classes_.find(hash, [&](ClassId id) { return class_with_id(id)->name == name; }));
}

Class* Loader::find_class(std::string_view name) {
  const std::uint32_t hash = std::hash<std::string_view>{}(name);
  const std::lock_guard lock{mutex_};
  return class_named(name, hash);
}

Class& Loader::record_class(Class& klass) {
  const std::uint32_t hash = std::hash<std::string_view>{}(klass.name);
  const std::lock_guard lock{mutex_};
  if (Class* earlier = class_named(klass.name, hash)) return *earlier;
  classes_.insert(hash, klass.id());
  return klass;
}

Package* Loader::find_package(std::string_view name) {
  const std::lock_guard lock{mutex_};
  const auto found = packages_.find(name);
  return found != packages_.end() ? found->second : nullptr;
}

Package& Loader::package(std::string_view name) {
  const std::lock_guard lock{mutex_};
  if (const auto found = packages_.find(name); found != packages_.end()) return *found->second;
  Package& package = arena.make<Package>();
  package.name = arena.copy(name);
  package.module = &unnamed_module;
  packages_.emplace(package.name, &package);
  return package;
}

std::vector<Package*> Loader::packages() {
  const std::lock_guard lock{mutex_};
  std::vector<Package*> all;
  all.reserve(packages_.size());
  for (const auto& [name, package] : packages_) all.push_back(package);
  return all;
}

std::string_view Loader::remember_source(std::string_view source) {
  const std::lock_guard lock{mutex_};
  const auto found = sources_.find(source);
  return found != sources_.end() ? *found : *sources_.insert(arena.copy(source)).first;
}

void Loader::add_read(Module& from, const Module& to) {
  const std::lock_guard lock{mutex_};
  from.reads.insert(to.serial);
}

void Loader::grant(Module& to, const Package& package) {
  const std::lock_guard lock{mutex_};
  to.granted_packages.insert(package.serial);
}

bool Loader::reads(const Module& from, const Module& to) {
  if (&from == &to || !from.is_named() || to.name == "java.base") return true;
  if (!to.is_named() && from.reads_all_unnamed) return true;
  const std::lock_guard lock{mutex_};
  return from.reads.contains(to.serial);
}

bool Loader::is_exported_to(const Module& from, const Package& package) {
  const Module& owner = *package.module;
  if (&from == &owner || !owner.is_named() || owner.is_open || package.exported_to_all) return true;
  if (!from.is_named() && package.exported_to_unnamed) return true;
  const std::lock_guard lock{mutex_};
  return from.granted_packages.contains(package.serial);
}

}  // namespace insula::vm
