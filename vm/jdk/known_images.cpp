// The class images' share of insula/vm.h.
#include "insula/vm.h"
#include "jni/entry.h"
#include "runtime/linking/loading.h"

namespace insula::vm {

std::weak_ptr<const void> image_of(JNIEnv* env, jclass type) {
  Thread& self = Thread::of(env);
  const RunningRegion running{self};
  return jni::from_native<Class&, true>(self, type).image->weak_from_this();
}

jclass define_from_image(JNIEnv* env, jobject loader, const std::shared_ptr<const void>& image,
                         jobject protection_domain, const std::string& source) {
  return jni::enter<jclass>(env, [&](Thread& self) {
    return &define_class(self, self.vm.library->loader_of(self, jni::from_native<Handle>(self, loader)),
                         {.image = std::static_pointer_cast<const ClassImage>(image),
                          .source = source,
                          .protection_domain = jni::from_native<Handle>(self, protection_domain)});
  });
}

}  // namespace insula::vm
