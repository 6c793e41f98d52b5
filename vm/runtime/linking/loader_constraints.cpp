#include "runtime/linking/loader_constraints.h"

#include <algorithm>

#include "runtime/exceptions.h"

namespace insula::vm {
namespace {

std::string describe_copy(const Class& klass) {
  return fmt::format("loader {} defines it{}{}", klass.loader->description, klass.source.empty() ? "" : " from ",
                     klass.source);
}

template <class Agreements>
auto agreement_of(Agreements& agreements, const Loader& loader) {
  return std::ranges::find_if(
      agreements, [&](const auto& agreement) { return std::ranges::count(agreement.loaders, &loader) > 0; });
}

}  // namespace

void LoaderConstraints::impose(Thread& self, const Class& user, const Class& holder, NameAndType member) {
  if (user.loader == holder.loader) return;
  const auto constrain = [&](std::string_view type) {
    type.remove_prefix(type.find_first_not_of('['));
    if (kind_of(type) != Kind::reference || type.starts_with("Ljava/")) return;  // only the JDK defines those
    if (const auto conflict = unite(class_name_of(type), *user.loader, *holder.loader)) {
      raise(self, error::linkage,
            "loader constraint violation: {} and {} mean different classes by {} in the type of {}: {}, and {}",
            user.external_name(), holder.external_name(), source_name(type), member.name,
            describe_copy(*conflict->first), describe_copy(*conflict->second));
    }
  };
  if (!member.descriptor.starts_with('(')) {
    constrain(member.descriptor);
    return;
  }
  for (const std::string_view type : Parameters{member.descriptor}) constrain(type);
  constrain(result_type(member.descriptor));
}

Class& LoaderConstraints::record_class(Thread& self, Loader& loader, Class& klass) {
  Class* expected = &klass;
  {
    const std::lock_guard lock{mutex_};
    if (Class* earlier = loader.find_class(klass.name)) return *earlier;
    if (const auto entry = by_name_.find(klass.name); entry != by_name_.end()) {
      if (const auto agreement = agreement_of(entry->second, loader); agreement != entry->second.end()) {
        if (agreement->klass == nullptr) agreement->klass = &klass;
        expected = agreement->klass;
      }
    }
    if (expected == &klass) return loader.record_class(klass);
  }
  raise(self, error::linkage,
        "loader constraint violation: loader {} wants to load {} as {}, but it has linked against code for which {}",
        loader.description, klass.external_name(), describe_copy(klass), describe_copy(*expected));
}

void LoaderConstraints::forget_dead_arenas() {
  for (auto& [name, agreements] : by_name_) {
    for (Agreement& agreement : agreements) {
      std::erase_if(agreement.loaders, [](const Loader* loader) { return !loader->arena.is_marked(); });
      if (agreement.klass != nullptr && !agreement.klass->arena->is_marked()) agreement.klass = nullptr;
    }
    std::erase_if(agreements, [](const Agreement& agreement) { return agreement.loaders.size() < 2; });
  }
  std::erase_if(by_name_, [](const auto& entry) { return entry.second.empty(); });
}

std::optional<LoaderConstraints::Conflict> LoaderConstraints::unite(std::string_view name, Loader& first,
                                                                    Loader& second) {
  const std::lock_guard lock{mutex_};
  Class* const loaded[] = {first.find_class(name), second.find_class(name)};
  if (loaded[0] != nullptr && loaded[0] == loaded[1]) return std::nullopt;

  std::vector<Agreement>& agreements = by_name_[std::string{name}];
  const auto index_for = [&](Loader& loader, Class* klass) -> std::size_t {
    const std::size_t index = agreement_of(agreements, loader) - agreements.begin();
    if (index == agreements.size()) agreements.push_back({{&loader}, klass});
    return index;
  };
  const std::size_t kept = index_for(first, loaded[0]);
  const std::size_t merged = index_for(second, loaded[1]);
  if (kept == merged) return std::nullopt;

  Agreement& into = agreements[kept];
  const Agreement& from = agreements[merged];
  if (into.klass != nullptr && from.klass != nullptr && into.klass != from.klass)
    return Conflict{into.klass, from.klass};
  if (into.klass == nullptr) into.klass = from.klass;
  into.loaders.insert(into.loaders.end(), from.loaders.begin(), from.loaders.end());
  agreements.erase(agreements.begin() + static_cast<std::ptrdiff_t>(merged));
  return std::nullopt;
}

}  // namespace insula::vm
