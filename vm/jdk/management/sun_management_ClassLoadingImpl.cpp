#include "jdk/native_method.h"

namespace insula::vm {
namespace class_loading_bean_natives {

void set_verbose(Thread& self, bool is_verbose) {
  if (is_verbose != self.vm.options.verbose_class) raise(self, error::unsupported, "-verbose:class is fixed at start");
}

constexpr NativeMethod table[] = {
    native<set_verbose>("setVerboseClass", "(Z)V"),
};

}  // namespace class_loading_bean_natives

extern const NativeClass sun_management_ClassLoadingImpl{"sun/management/ClassLoadingImpl",
                                                         class_loading_bean_natives::table};

}  // namespace insula::vm
