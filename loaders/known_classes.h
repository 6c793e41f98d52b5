#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace insula::loaders {

// The VM's images of the classes that some loader has defined from one jar, by file name. Another loader of the same
// jar defines its classes from them, without reading the jar. They are held weakly, and go with their last class.
class KnownClasses {
 public:
  using Image = std::shared_ptr<const void>;

  Image find(const std::string& file) const {
    const std::lock_guard lock(mutex_);
    const auto known = images_.find(file);
    return known == images_.end() ? nullptr : known->second.lock();
  }

  void add(const std::string& file, const Image::weak_type& image) const {
    const std::lock_guard lock(mutex_);
    images_[file] = image;
  }

  void keep_all(std::vector<Image>& kept) const {
    const std::lock_guard lock(mutex_);
    for (const auto& [file, image] : images_) kept.push_back(image.lock());
  }

 private:
  mutable std::mutex mutex_;
  mutable boost::unordered_flat_map<std::string, Image::weak_type, std::hash<std::string>> images_;
};

}  // namespace insula::loaders
