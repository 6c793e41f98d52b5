#include "classfile/parser/flag_rules.h"

#include <bit>

#include "classfile/versions.h"

namespace insula::vm {
namespace {

using Flag = AccessFlags;

bool has_one_visibility_at_most(AccessFlags flags) {
  return std::popcount(unsigned{flags.bits} & (Flag::public_ | Flag::private_ | Flag::protected_)) <= 1;
}

}  // namespace

AccessFlags inner_class_flags(std::uint16_t bits, std::uint16_t major_version) {
  bits &= major_version >= class_version::java_9 ? 0xf63f : 0x763f;
  if ((bits & Flag::interface) != 0 && major_version < class_version::java_6) bits |= Flag::abstract;
  return {bits};
}

AccessFlags class_flags(std::uint16_t bits, std::uint16_t major_version) {
  return inner_class_flags(bits & ~(Flag::private_ | Flag::protected_ | Flag::static_), major_version);
}

bool are_legal_class_flags(AccessFlags flags, std::uint16_t major_version) {
  if (flags.is_abstract() ? flags.is_final() : flags.is_interface()) return false;
  return major_version < class_version::java_5 ||
         !flags.has_any(flags.is_interface() ? Flag::super | Flag::enum_ : Flag::annotation);
}

bool has_legal_flags(const FieldInfo& field, const ClassImage& holder) {
  const AccessFlags flags = field.flags;
  if (!has_one_visibility_at_most(flags) || (flags.is_final() && flags.is_volatile())) return false;
  if (!holder.flags.is_interface()) return true;
  return flags.is_public() && flags.is_static() && flags.is_final() && !flags.has_any(Flag::transient) &&
         (holder.major_version < class_version::java_5 || !flags.has_any(Flag::enum_));
}

bool has_legal_flags(const MethodInfo& method, const ClassImage& holder) {
  const AccessFlags flags = method.flags;
  const std::uint16_t version = holder.major_version;
  if (holder.flags.is_interface() && version < class_version::java_5) {
    return flags.is_public() && flags.is_abstract() && !flags.has_any(Flag::static_ | Flag::final_ | Flag::native);
  }

  unsigned banned = 0;
  if (flags.is_abstract()) {
    banned |= Flag::private_ | Flag::static_ | Flag::final_ | Flag::native;
    if (version >= class_version::java_5) banned |= Flag::synchronized;
    if (version >= class_version::java_5 && version < class_version::java_17) banned |= Flag::strict;
  }
  if (holder.flags.is_interface()) {
    if (flags.is_package_private() || (version < class_version::java_8 && !flags.is_abstract())) return false;
    banned |= Flag::protected_ | Flag::final_ | Flag::synchronized | Flag::native;
  } else if (method.is_constructor()) {
    banned |= Flag::static_ | Flag::final_ | Flag::synchronized | Flag::native | Flag::abstract;
    if (version >= class_version::java_5) banned |= Flag::bridge;
  }
  return has_one_visibility_at_most(flags) && !flags.has_any(banned);
}

}  // namespace insula::vm
