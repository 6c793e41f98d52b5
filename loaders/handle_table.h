#pragma once

#include <jni.h>

#include <memory>
#include <mutex>
#include <unordered_map>

namespace insula::jni {

// Lets Java name a C++ object by a number that is never reused. An address would not do: an app's leaked thread may use
// a Java object at any time after its C++ half has gone.
template <typename T>
class HandleTable {
 public:
  // Never destroyed, since Java threads run on while the process exits.
  static HandleTable& instance() {
    static auto* const table = new HandleTable;
    return *table;
  }

  jlong add(std::shared_ptr<T> object) {
    const std::lock_guard lock(mutex_);
    objects_.emplace(++last_, std::move(object));
    return last_;
  }

  // Null once it has been removed.
  std::shared_ptr<T> find(jlong handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    return found == objects_.end() ? nullptr : found->second;
  }

  void remove(jlong handle) {
    typename Map::node_type destroyed_after_unlocking;
    const std::lock_guard lock(mutex_);
    destroyed_after_unlocking = objects_.extract(handle);
  }

 private:
  using Map = std::unordered_map<jlong, std::shared_ptr<T>>;

  mutable std::mutex mutex_;
  jlong last_ = 0;
  Map objects_;
};

}  // namespace insula::jni
