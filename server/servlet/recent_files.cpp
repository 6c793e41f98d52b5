#include "server/servlet/recent_files.h"

#include <algorithm>
#include <array>

namespace insula::servlet {
namespace {

constexpr std::chrono::seconds recent_for{1};
constexpr Bytes recent_files_limit = mib(8);

bool asks_for_the_whole_file(const Exchange& request) {
  constexpr std::array<std::string_view, 5> qualifiers = {"If-None-Match", "If-Modified-Since", "Range", "If-Match",
                                                          "If-Unmodified-Since"};
  return request.method() == "GET" && request.content_length() == 0U &&
         std::ranges::none_of(qualifiers, [&](std::string_view name) { return request.field(name).has_value(); });
}

}  // namespace

RecentFiles& RecentFiles::instance() {
  static auto* const files = new RecentFiles;
  return *files;
}

void RecentFiles::remember(std::int64_t version, std::string_view path, Reply reply) {
  const Clock::time_point now = Clock::now();
  const auto entry =
      std::make_shared<const Entry>(Entry{version, std::string(path), std::move(reply), now + recent_for});
  const std::lock_guard lock(mutex_);
  by_path_.erase(path);  // its key is a view of the entry that it replaces
  by_path_.emplace(entry->path, entry);
  by_age_.push_back(entry);
  size_ += entry->size();
  while (by_age_.front()->expiry < now || size_ > recent_files_limit.count) {
    const auto current = by_path_.find(by_age_.front()->path);
    if (current != by_path_.end() && current->second == by_age_.front()) by_path_.erase(current);
    size_ -= by_age_.front()->size();
    by_age_.pop_front();
  }
}

std::shared_ptr<const Reply> RecentFiles::find(std::int64_t version, const Exchange& request) const {
  std::unique_lock lock(mutex_);
  const auto found = by_path_.find(request.path());
  if (found == by_path_.end() || found->second->version != version) return nullptr;
  const std::shared_ptr<const Entry> entry = found->second;
  lock.unlock();
  if (entry->expiry < Clock::now() || !asks_for_the_whole_file(request)) return nullptr;
  return {entry, &entry->reply};
}

}  // namespace insula::servlet
