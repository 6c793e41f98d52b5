#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "loaders/source.h"

namespace insula::loaders {

// The sources of one loader, in search order. Copies share the open jars.
class ClassPath {
 public:
  using Sources = std::vector<std::shared_ptr<const Source>>;

  void add(std::shared_ptr<const Source> source) { sources_.push_back(std::move(source)); }

  // Adds the files *.jar of `folder`, if it exists, by name, so that the order is the same on every machine. Messages
  // call the folder `label`. Throws SourceError.
  void add_jars(const std::filesystem::path& folder, const std::string& label);

  const Sources& sources() const { return sources_; }

  // The position of the first source, from `from` on, that has `name`.
  std::optional<std::size_t> find(const std::string& name, std::size_t from = 0) const;

 private:
  Sources sources_;
};

}  // namespace insula::loaders
