#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace insula::vm {

inline constexpr std::size_t KiB = 1024;
inline constexpr std::size_t MiB = 1024 * KiB;
inline constexpr std::size_t GiB = 1024 * MiB;
inline constexpr std::size_t page_size = 4 * KiB;

using ByteSpan = std::span<const std::uint8_t>;

// `alignment` is a power of two.
constexpr std::size_t align_up(std::size_t value, std::size_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}
constexpr std::size_t align_down(std::size_t value, std::size_t alignment) { return value & ~(alignment - 1); }

// Class files are big-endian.
constexpr std::uint16_t read_u16(const std::uint8_t* at) { return static_cast<std::uint16_t>(at[0] << 8 | at[1]); }
constexpr std::uint32_t read_u32(const std::uint8_t* at) {
  return std::uint32_t{read_u16(at)} << 16 | read_u16(at + 2);
}
constexpr std::int16_t read_s16(const std::uint8_t* at) { return static_cast<std::int16_t>(read_u16(at)); }
constexpr std::int32_t read_s32(const std::uint8_t* at) { return static_cast<std::int32_t>(read_u32(at)); }

}  // namespace insula::vm
