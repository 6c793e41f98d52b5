#pragma once

#include <cstdint>

#include "support/units.h"

namespace insula::vm {

// Reads big-endian items in order, and calls `overrun`, which throws, rather than pass the end.
template <void (*overrun)()>
class ByteReader {
 public:
  explicit ByteReader(ByteSpan bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  const std::uint8_t* position() const { return at_; }
  std::size_t remaining() const { return end_ - at_; }

  ByteSpan take(std::size_t size) {
    if (size > remaining()) [[unlikely]] {
      overrun();
    }
    at_ += size;
    return {at_ - size, size};
  }
  std::uint8_t u8() { return take(1)[0]; }
  std::uint16_t u16() { return read_u16(take(2).data()); }
  std::uint32_t u32() { return read_u32(take(4).data()); }

 private:
  const std::uint8_t* at_;
  const std::uint8_t* end_;
};

}  // namespace insula::vm
