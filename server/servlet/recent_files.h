#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "server/exchange.h"
#include "server/http/dispatcher.h"

namespace insula::servlet {

// Small files that the default servlet has just served, with no code of the app's in the way. For a second, an I/O
// thread gives the same answer to the same request; then Java is asked again, and so notices a file that has changed.
// One cache serves all apps, so an idle one keeps nothing for long. Callable from any thread.
class RecentFiles {
 public:
  // Never destroyed, since Java threads run on while the process exits.
  static RecentFiles& instance();

  // `version` is a number that no other version ever has.
  void remember(std::int64_t version, std::string_view path, Reply reply);
  // Null unless the request is a plain GET for such a file.
  std::shared_ptr<const Reply> find(std::int64_t version, const Exchange& request) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    std::int64_t version;
    std::string path;
    Reply reply;
    Clock::time_point expiry;

    std::size_t size() const { return sizeof(Entry) + path.size() + reply.fields.size() + reply.body.size(); }
  };

  mutable std::mutex mutex_;
  std::deque<std::shared_ptr<const Entry>> by_age_;
  std::unordered_map<std::string_view, std::shared_ptr<const Entry>> by_path_;
  std::size_t size_ = 0;
};

}  // namespace insula::servlet
