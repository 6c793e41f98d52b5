#include "support/reservation.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cerrno>
#include <system_error>

namespace insula::vm {
namespace {

std::byte* map_zeroes(std::uintptr_t address, std::size_t size) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address != 0 ? MAP_FIXED_NOREPLACE : 0);
  void* begin = mmap(reinterpret_cast<void*>(address), size, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (begin == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), fmt::format("cannot reserve {} bytes of addresses", size));
  }
  return static_cast<std::byte*>(begin);
}

}  // namespace

Reservation::Reservation(std::size_t size) : Reservation(0, size) {}

Reservation::Reservation(std::uintptr_t address, std::size_t size) : begin_(map_zeroes(address, size)), size_(size) {}

Reservation::~Reservation() { munmap(begin_, size_); }

void Reservation::release(void* begin, std::size_t size) { madvise(begin, size, MADV_DONTNEED); }

}  // namespace insula::vm
