#pragma once

#include <cstddef>
#include <cstdint>

#include "support/scoped.h"

namespace insula::vm {

// A range of address space that reads as zero and takes memory only where it is written.
// The constructors throw std::system_error if the range is not to be had.
class Reservation : Immovable {
 public:
  explicit Reservation(std::size_t size);
  // At `address` exactly.
  Reservation(std::uintptr_t address, std::size_t size);
  ~Reservation();

  std::byte* begin() const { return begin_; }
  std::byte* end() const { return begin_ + size_; }
  std::size_t size() const { return size_; }

  // Gives whole pages back to the operating system; they read as zero again.
  static void release(void* begin, std::size_t size);

 private:
  std::byte* begin_;
  std::size_t size_;
};

}  // namespace insula::vm
