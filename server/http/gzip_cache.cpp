#include "server/http/gzip_cache.h"

namespace insula {

GzipCache::Compressed GzipCache::get(std::string_view body, const std::function<std::string()>& compress) {
  const std::size_t hash = std::hash<std::string_view>{}(body);
  std::shared_ptr<const Entry> entry = find(hash);
  if (!entry || entry->body != body) {
    entry = std::make_shared<const Entry>(Entry{hash, std::string{body}, compress()});
    add(entry);
  }
  return {entry, &entry->compressed};
}

std::shared_ptr<const GzipCache::Entry> GzipCache::find(std::size_t hash) {
  const std::lock_guard lock{mutex_};
  const auto found = by_hash_.find(hash);
  if (found == by_hash_.end()) return nullptr;
  by_last_use_.splice(by_last_use_.end(), by_last_use_, found->second);
  return by_last_use_.back();
}

void GzipCache::add(std::shared_ptr<const Entry> entry) {
  const std::lock_guard lock{mutex_};
  const std::size_t hash = entry->hash;
  if (const auto rival = by_hash_.find(hash); rival != by_hash_.end()) remove(rival->second);
  size_ += entry->size();
  by_hash_[hash] = by_last_use_.insert(by_last_use_.end(), std::move(entry));
  while (size_ > capacity_.count) remove(by_last_use_.begin());
}

void GzipCache::remove(Entries::iterator entry) {
  size_ -= (*entry)->size();
  by_hash_.erase((*entry)->hash);
  by_last_use_.erase(entry);
}

}  // namespace insula
