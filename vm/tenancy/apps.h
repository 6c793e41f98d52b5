#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "support/function_ref.h"
#include "tenancy/app.h"

namespace insula::vm {

// The apps, from their creation until their last class is gone.
class Apps : Immovable {
 public:
  std::shared_ptr<App> create(std::string name) {
    const std::lock_guard lock{mutex_};
    const TenantId id{++last_id_};
    return by_id_[id] = std::make_shared<App>(id, std::move(name));
  }

  std::shared_ptr<App> find(TenantId id) const {
    const std::lock_guard lock{mutex_};
    const auto found = by_id_.find(id);
    return found != by_id_.end() ? found->second : nullptr;
  }

  void remove(TenantId id) {
    const std::lock_guard lock{mutex_};
    by_id_.erase(id);
  }

  // `visit` must not reach a safepoint, nor use this object.
  void for_each(FunctionRef<void(App&)> visit) const {
    const std::lock_guard lock{mutex_};
    for (const auto& [id, app] : by_id_) visit(*app);
  }

 private:
  mutable std::mutex mutex_;
  std::map<TenantId, std::shared_ptr<App>> by_id_;
  std::uint32_t last_id_ = 0;
};

}  // namespace insula::vm
