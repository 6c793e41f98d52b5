#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace insula::vm {

// A set of local variables. It takes no memory of its own for the first 64.
class LocalSet {
 public:
  bool contains(unsigned local) const { return (word(local / 64) & bit(local)) != 0; }
  void insert(unsigned local) { word_to_write(local / 64) |= bit(local); }
  void erase(unsigned local) {
    if (contains(local)) word_to_write(local / 64) &= ~bit(local);
  }

  // Adds the members of `other` that are not in `except`, and tells whether any was new.
  bool insert_all(const LocalSet& other) { return insert_all(other, LocalSet{}); }
  bool insert_all(const LocalSet& other, const LocalSet& except) {
    bool grew = false;
    for (std::size_t i = 0; i <= other.rest_.size(); ++i) {
      const std::uint64_t added = other.word(i) & ~except.word(i) & ~word(i);
      if (added == 0) continue;
      word_to_write(i) |= added;
      grew = true;
    }
    return grew;
  }

  // In rising order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (unsigned i = 0; i <= rest_.size(); ++i) {
      for (std::uint64_t left = word(i); left != 0; left &= left - 1) visit(64 * i + std::countr_zero(left));
    }
  }

 private:
  static std::uint64_t bit(unsigned local) { return std::uint64_t{1} << local % 64; }
  std::uint64_t word(std::size_t index) const {
    if (index == 0) return first_;
    return index <= rest_.size() ? rest_[index - 1] : 0;
  }
  std::uint64_t& word_to_write(std::size_t index) {
    if (index > rest_.size()) rest_.resize(index);
    return index == 0 ? first_ : rest_[index - 1];
  }

  std::uint64_t first_ = 0;
  std::vector<std::uint64_t> rest_;
};

}  // namespace insula::vm
