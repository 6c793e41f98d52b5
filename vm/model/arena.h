#pragma once

#include <atomic>
#include <forward_list>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "model/object.h"
#include "model/tenant.h"
#include "support/function_ref.h"
#include "support/reservation.h"
#include "support/scoped.h"

namespace insula::vm {

struct ClassImage;
class Metaspace;

// The unit of unloading: the metadata of one loader, or of one hidden class that may die before its loader.
//
// An arena is never a root. A full marking reaches it from its loader, its mirrors, its classes' instances and its
// methods' frames, and through it the objects that it keeps. All members are safe to call from several threads.
class Arena : Immovable {
 public:
  Arena(Metaspace& metaspace, Tenant& tenant);
  ~Arena();

  Tenant& tenant() const { return tenant_; }

  // Zeroed and 8-byte aligned.
  void* allocate(std::size_t size);
  // The same, at an address that can be a class id. Null if there is no such address left.
  void* allocate_shape(std::size_t size);

  template <class T, class... Arguments>
  T& make(Arguments&&... arguments) {
    T* made = new (allocate(sizeof(T))) T(std::forward<Arguments>(arguments)...);
    if constexpr (!std::is_trivially_destructible_v<T>) {
      on_death(made, [](void* erased) { static_cast<T*>(erased)->~T(); });
    }
    return *made;
  }

  template <class T>
    requires std::is_trivially_destructible_v<T>
  std::span<T> make_array(std::size_t count) {
    auto* first =
        static_cast<T*>(allocate(count * sizeof(T)));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
    std::uninitialized_default_construct_n(first, count);
    return {first, count};
  }

  template <class T>
  std::span<T> copy(const std::vector<T>& items) {
    const std::span<T> copies = make_array<T>(items.size());
    std::copy(items.begin(), items.end(), copies.begin());
    return copies;
  }
  std::string_view copy(std::string_view text);

  // Keeps `image` for as long as the arena lives.
  void use(std::shared_ptr<const ClassImage> image);
  void add_class(Class& klass);

  // Sets `slot`, which lives as long as the arena, to `object`, unless it was set before. The collector then keeps the
  // object alive with the arena and the slot up to date.
  void keep(Ref& slot, Object* object);
  void keep(Object* object) { keep(make<Ref>(), object); }

  // `visit` runs under Metaspace's lock.
  void for_each_kept(FunctionRef<void(Ref)> visit) const;

  // For a stopped world only.
  std::span<Class* const> classes() const { return classes_; }
  std::span<Ref* const> roots() const { return roots_; }
  bool is_marked() const { return marked_.load(std::memory_order_relaxed); }
  bool try_mark() { return !is_marked() && !marked_.exchange(true); }

 private:
  friend class Metaspace;

  struct Destructor {
    void* object;
    void (*destroy)(void*);
  };

  void on_death(void* object, void (*destroy)(void*));
  void charge(std::size_t bytes);

  Metaspace& metaspace_;
  Tenant& tenant_;
  std::atomic<bool> marked_{};
  std::vector<std::unique_ptr<std::byte[]>> chunks_;
  std::forward_list<Reservation> mappings_;
  std::span<std::byte> free_;
  std::size_t own_bytes_ = 0;
  std::size_t image_bytes_ = 0;
  std::vector<std::span<std::byte>> shapes_;
  std::vector<Destructor> destructors_;
  std::vector<std::shared_ptr<const ClassImage>> images_;
  std::vector<Class*> classes_;
  std::vector<Ref*> roots_;
};

}  // namespace insula::vm
