#pragma once

#include <utility>

namespace insula::vm {

// Base of whatever others point at, or that stands for a scope.
class Immovable {
 public:
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
};

// Runs an action when the scope ends, however it ends.
template <class Action>
class Finally : Immovable {
 public:
  explicit Finally(Action action) : action_(std::move(action)) {}
  ~Finally() { action_(); }

 private:
  Action action_;
};

// Gives a variable another value until the scope ends.
template <class T>
class ScopedValue : Immovable {
 public:
  ScopedValue(T& variable, T value) : variable_(variable), saved_(std::exchange(variable, value)) {}
  ~ScopedValue() { variable_ = saved_; }

 private:
  T& variable_;
  T saved_;
};

}  // namespace insula::vm
