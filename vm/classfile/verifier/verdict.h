// The verifier (JVMS 4.9, 4.10). Its verdict belongs to the shared image, so it loads nothing: whatever depends on
// other classes is written down as an assumption, for each loader to check.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/class_image.h"

namespace insula::vm {

// Only its `this_class` constant means a hidden class; its name anywhere else means whatever the loader has of that
// name. A hidden class has an image of its own, so an image is only ever verified one way.
enum class Naming : bool { by_name, hidden };
// What assumptions call a hidden class. No other class can have this name.
inline constexpr std::string_view hidden_self = "[this hidden class]";

struct Assumption {
  // The class of a value; empty for an array.
  std::string_view from;
  // Unless `member` is set: the value may be used as this class or interface.
  std::string_view to;
  // A field or method constant: if that is a protected member of a superclass in another package, the value is of the
  // verified class (JVMS 4.10.1.8).
  std::uint16_t member = 0;
  // Where it was first needed.
  std::uint16_t method = 0;
  Bci bci{};
};

struct VerifyFailure {
  // Unsafe code is a VerifyError, the others a ClassFormatError. A malformed stack map rules out the fallback.
  enum class Flaw : std::uint8_t { unsafe_code, misfit_table, malformed_stack_map };

  Flaw flaw;
  std::string message;
};

// The class is valid if the assumptions hold and there is no failure. They are in the order in which the verifier came
// upon them, with the failure last, which decides the classes that get loaded and the error that is seen.
class Verdict : public Derived {
 public:
  std::vector<Assumption> assumptions;
  std::optional<VerifyFailure> failure;
  Lazy<Verdict> fallback;

 private:
  std::size_t footprint() const override { return sizeof *this + bytes_in(assumptions); }
};

// By type checking, or by type inference if the file is older than stack maps. Computed once for each image.
const Verdict& verdict_of(const ClassImage& image, Naming naming = Naming::by_name);

// A file of version 50 whose type checking ended in `failure` gets a second verdict, by inference. Null if it does not.
const Verdict* fallback_verdict_of(const ClassImage& image, const VerifyFailure& failure,
                                   Naming naming = Naming::by_name);

// "int p.A.size(long) at offset 7 (iadd)"
std::string describe_place(const ClassImage& image, const MethodInfo& method, std::optional<Bci> bci);

}  // namespace insula::vm
