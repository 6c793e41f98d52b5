// The major versions of the class file at which its rules changed (JVMS table 4.1-A).
#pragma once

#include <cstdint>

namespace insula::vm::class_version {

inline constexpr std::uint16_t java_1 = 45;
inline constexpr std::uint16_t java_4 = 48;
inline constexpr std::uint16_t java_5 = 49;
inline constexpr std::uint16_t java_6 = 50;
inline constexpr std::uint16_t java_7 = 51;
inline constexpr std::uint16_t java_8 = 52;
inline constexpr std::uint16_t java_9 = 53;
inline constexpr std::uint16_t java_11 = 55;
inline constexpr std::uint16_t java_12 = 56;
inline constexpr std::uint16_t java_16 = 60;
inline constexpr std::uint16_t java_17 = 61;

}  // namespace insula::vm::class_version
