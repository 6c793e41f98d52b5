#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace insula::vm {

// A hash table of 32-bit ids, such as references and class ids, whose keys lie in what they name. An entry takes eight
// bytes, and a search for an absent key reads, as a rule, one cache line. The id zero stands for none.
template <class Id>
class HashIndex {
 public:
  std::size_t size() const { return size_; }

  Id find(std::uint32_t hash, auto has_key) const {
    if (entries_.empty()) return Id{};
    for (std::size_t at = wrapped(hash); entries_[at].id != Id{}; at = wrapped(at + 1)) {
      if (entries_[at].hash == hash && has_key(entries_[at].id)) return entries_[at].id;
    }
    return Id{};
  }

  void insert(std::uint32_t hash, Id id) {
    reserve(++size_);
    place({hash, id});
  }

  void reserve(std::size_t count) {
    if (count > entries_.size() / 4 * 3) rebuild(count);
  }

  // Keeps the entries for which `keep(hash, id)` holds. It may change the id.
  void retain(auto keep) {
    const std::size_t before = size_;
    for (Entry& entry : entries_) {
      if (entry.id == Id{} || keep(entry.hash, entry.id)) continue;
      entry.id = Id{};
      --size_;
    }
    if (size_ != before) rebuild(size_);
  }

 private:
  struct Entry {
    std::uint32_t hash;
    Id id;
  };

  std::size_t wrapped(std::size_t position) const { return position & (entries_.size() - 1); }

  void place(Entry entry) {
    std::size_t at = wrapped(entry.hash);
    while (entries_[at].id != Id{}) at = wrapped(at + 1);
    entries_[at] = entry;
  }

  void rebuild(std::size_t count) {
    const std::size_t capacity = std::bit_ceil(std::max<std::size_t>(4, count + count / 3 + 1));
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(capacity))) {
      if (entry.id != Id{}) place(entry);
    }
  }

  std::vector<Entry> entries_;  // a power of two of them, at most three quarters in use
  std::size_t size_ = 0;
};

}  // namespace insula::vm
