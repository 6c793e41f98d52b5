#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "config/settings.h"

namespace insula {

// The compressed forms of the bodies that were sent last. A body is its own key, so no entry is ever stale, and finding
// one costs about a hundredth of making it. Callable from any thread.
class GzipCache {
 public:
  using Compressed = std::shared_ptr<const std::string>;

  static constexpr Bytes max_body = mib(2);

  GzipCache() = default;
  explicit GzipCache(Bytes capacity) : capacity_{capacity} {}

  // `compress` is called only if the body is not known.
  Compressed get(std::string_view body, const std::function<std::string()>& compress);

 private:
  struct Entry {
    std::size_t hash;
    std::string body;
    std::string compressed;

    std::size_t size() const { return sizeof(Entry) + body.size() + compressed.size(); }
  };
  using Entries = std::list<std::shared_ptr<const Entry>>;

  std::shared_ptr<const Entry> find(std::size_t hash);
  void add(std::shared_ptr<const Entry> entry);
  void remove(Entries::iterator entry);

  const Bytes capacity_ = mib(16);
  std::mutex mutex_;  // never held for work that grows with a body
  Entries by_last_use_;
  std::unordered_map<std::size_t, Entries::iterator> by_hash_;
  std::size_t size_ = 0;
};

}  // namespace insula
