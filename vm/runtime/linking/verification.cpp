// The loader's half of verification: it checks what the image's verdict assumes of other classes.
#include "runtime/linking/verification.h"

#include "classfile/verifier/verdict.h"
#include "runtime/exceptions.h"
#include "runtime/linking/access.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/lookup.h"

namespace insula::vm {
namespace {

class AssumptionChecker {
 public:
  AssumptionChecker(Thread& self, Class& klass) : self_(self), klass_(klass), image_(*klass.image) {}

  std::optional<VerifyFailure> first_failure(const Verdict& verdict) {
    for (const Assumption& assumption : verdict.assumptions) {
      if (!(assumption.member == 0 ? is_assignable(assumption) : has_access(assumption))) return failure_of(assumption);
    }
    return verdict.failure;
  }

 private:
  Class& load(std::string_view name) { return name == hidden_self ? klass_ : load_class(self_, *klass_.loader, name); }

  // Any object passes for an interface (JVMS 4.10.1.2), so its own class is not even loaded. Programs with optional
  // dependencies count on that.
  bool is_assignable(const Assumption& assumption) {
    const Class& target = load(assumption.to);
    return !assumption.from.empty() && (target.is_interface() || load(assumption.from).is_subtype_of(target));
  }

  bool has_access(const Assumption& assumption) {
    if (!is_protected_elsewhere(assumption.member)) return true;
    if (assumption.from.empty()) return false;
    return klass_.is_interface() ? assumption.from != "java/lang/Object" : load(assumption.from).is_subtype_of(klass_);
  }

  // Whether the constant names a superclass, and finds a protected member of another run-time package there.
  bool is_protected_elsewhere(std::uint16_t index) const {
    const ConstantPool& constants = image_.constants;
    const std::string_view named = constants.class_name(constants.member_class(index));
    const Class* super = klass_.super;
    while (super != nullptr && super->name != named) super = super->super;
    if (super == nullptr) return false;

    const auto is_guarded = [&](const auto* member) {
      return member != nullptr && member->flags.is_protected() && member->holder->package != klass_.package;
    };
    return constants.tag(index) == Tag::field ? is_guarded(lookup_field(*super, constants.member(index)))
                                              : is_guarded(lookup_method(*super, constants.member(index)));
  }

  VerifyFailure failure_of(const Assumption& assumption) const {
    const std::string value = assumption.from.empty() ? "an array" : dotted(assumption.from);
    const std::string cause =
        assumption.member == 0
            ? fmt::format("Bad type: {} is not assignable to {}", value, dotted(assumption.to))
            : fmt::format("Bad access to protected {} of {}", image_.constants.member(assumption.member).name, value);
    const std::string place = describe_place(image_, image_.methods[assumption.method], assumption.bci);
    return {VerifyFailure::Flaw::unsafe_code, fmt::format("{}, in {}", cause, place)};
  }

  Thread& self_;
  Class& klass_;
  const ClassImage& image_;
};

}  // namespace

void verify_class(Thread& self, Class& klass) {
  if (klass.loader->is_jdk || may_access_anything(self.vm, klass)) return;

  const Naming naming = klass.is_hidden ? Naming::hidden : Naming::by_name;
  AssumptionChecker checker{self, klass};
  std::optional<VerifyFailure> failure = checker.first_failure(verdict_of(*klass.image, naming));
  if (!failure) return;
  if (const Verdict* fallback = fallback_verdict_of(*klass.image, *failure, naming))
    failure = checker.first_failure(*fallback);
  if (!failure) return;

  if (!klass.source.empty()) failure->message += fmt::format(", from {}", klass.source);
  raise(self, failure->flaw == VerifyFailure::Flaw::unsafe_code ? error::verify : error::class_format,
        failure->message);
}

}  // namespace insula::vm
