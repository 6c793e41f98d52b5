#pragma once

#include <cstdint>

namespace insula::vm {

// JVMS tables 4.1-B, 4.5-A and 4.6-A.
struct AccessFlags {
  enum : std::uint16_t {
    public_ = 0x0001,
    private_ = 0x0002,
    protected_ = 0x0004,
    static_ = 0x0008,
    final_ = 0x0010,
    synchronized = 0x0020,
    super = 0x0020,
    volatile_ = 0x0040,
    bridge = 0x0040,
    transient = 0x0080,
    varargs = 0x0080,
    native = 0x0100,
    interface = 0x0200,
    abstract = 0x0400,
    strict = 0x0800,
    synthetic = 0x1000,
    annotation = 0x2000,
    enum_ = 0x4000,
    module = 0x8000,
  };

  std::uint16_t bits = 0;

  constexpr bool has_any(unsigned flags) const { return (bits & flags) != 0; }
  constexpr bool is_public() const { return has_any(public_); }
  constexpr bool is_private() const { return has_any(private_); }
  constexpr bool is_protected() const { return has_any(protected_); }
  constexpr bool is_package_private() const { return !has_any(public_ | private_ | protected_); }
  constexpr bool is_static() const { return has_any(static_); }
  constexpr bool is_final() const { return has_any(final_); }
  constexpr bool is_synchronized() const { return has_any(synchronized); }
  constexpr bool is_volatile() const { return has_any(volatile_); }
  constexpr bool is_native() const { return has_any(native); }
  constexpr bool is_interface() const { return has_any(interface); }
  constexpr bool is_abstract() const { return has_any(abstract); }
};

}  // namespace insula::vm
