// What is computed from a class image alone, on first use, and freed with it: the verifier's verdict, reference maps,
// baseline code.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

#include "support/scoped.h"

namespace insula::vm {

class Derived : Immovable {
 public:
  virtual ~Derived() { total_bytes_ -= counted_bytes_; }

  // What all of them take. It is part of Metaspace, of which a process has one.
  static std::size_t total_bytes() { return total_bytes_; }

 private:
  template <class T>
  friend class Lazy;

  virtual std::size_t footprint() const = 0;
  void count() { total_bytes_ += counted_bytes_ = footprint(); }

  static inline std::atomic<std::size_t> total_bytes_{};
  std::size_t counted_bytes_ = 0;
};

template <class T>
class Lazy : Immovable {
 public:
  ~Lazy() { delete value_.load(); }

  bool exists() const { return value_.load(std::memory_order_relaxed) != nullptr; }
  T* peek() const { return static_cast<T*>(value_.load(std::memory_order_acquire)); }

  // Only while nobody uses the value.
  void forget() const { delete value_.exchange(nullptr); }

  // Racing threads may each call `make`, which returns a std::unique_ptr<T>; one result is kept.
  template <class Make>
  T& get(Make make) const {
    if (T* value = peek()) return *value;
    std::unique_ptr<T> made = make();
    made->Derived::count();
    Derived* winner = nullptr;
    return value_.compare_exchange_strong(winner, made.get()) ? *made.release() : static_cast<T&>(*winner);
  }

 private:
  mutable std::atomic<Derived*> value_{};
};

// The memory that vectors have taken for their items.
template <class... Items>
std::size_t bytes_in(const std::vector<Items>&... vectors) {
  return ((vectors.capacity() * sizeof(Items)) + ...);
}

}  // namespace insula::vm
