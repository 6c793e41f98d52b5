#include "loaders/loader.h"

#include <algorithm>
#include <memory>

#include "insula/vm.h"
#include "loaders/handle_table.h"
#include "loaders/known_classes.h"

namespace insula::loaders {
namespace {

struct Index {
  Index(ClassPath sources, Delegation policy) : path(std::move(sources)), delegation(std::move(policy)) {
    for (const auto& each : path.sources()) {
      known.push_back(each->is_jar() ? each->fact<KnownClasses>([] { return KnownClasses(); }) : nullptr);
    }
  }

  ClassPath path;
  Delegation delegation;
  std::vector<std::shared_ptr<const KnownClasses>> known;  // null for a folder, whose files may change
};

jni::HandleTable<const Index>& open_indexes() { return jni::HandleTable<const Index>::instance(); }

jboolean native_is_open(JNIEnv*, jclass, jlong id) { return open_indexes().find(id) != nullptr; }

jboolean native_asks_parent_first(JNIEnv* env, jclass, jlong id, jstring name) {
  const auto index = open_indexes().find(id);
  return !index || index->delegation.order_for(jni::to_utf8(env, name)) == Delegation::Order::parent_first;
}

jint native_find(JNIEnv* env, jclass, jlong id, jstring name, jint from) {
  const auto index = open_indexes().find(id);
  const auto source = index ? index->path.find(jni::to_utf8(env, name), from) : std::nullopt;
  return source ? static_cast<jint>(*source) : -1;
}

jstring native_resolve(JNIEnv* env, jclass, jlong id, jint source, jstring name) {
  return jni::guarded(env, [&]() -> jstring {
    const auto index = open_indexes().find(id);
    const auto entry = index ? index->path.sources().at(source)->resolve(jni::to_utf8(env, name)) : std::nullopt;
    return entry ? jni::new_string(env, *entry) : nullptr;
  });
}

jbyteArray native_read(JNIEnv* env, jclass, jlong id, jint position, jstring name) {
  return jni::guarded(env, [&]() -> jbyteArray {
    const auto index = open_indexes().find(id);
    if (!index) return nullptr;
    const Source& source = *index->path.sources().at(position);
    const auto entry = source.resolve(jni::to_utf8(env, name));
    const auto bytes = entry && !entry->empty() && !entry->ends_with('/') ? source.read_if_small(*entry) : std::nullopt;
    if (!bytes) return nullptr;
    // Not jni::new_bytes: a full heap must reach the app as the OutOfMemoryError that it is.
    const auto size = static_cast<jsize>(bytes->size());
    jbyteArray array = env->NewByteArray(size);
    if (array != nullptr) env->SetByteArrayRegion(array, 0, size, reinterpret_cast<const jbyte*>(bytes->data()));
    return array;
  });
}

jboolean native_has_file(JNIEnv* env, jclass, jlong id, jint source, jstring prefix, jstring suffix) {
  return jni::guarded(env, [&]() -> jboolean {
    const auto index = open_indexes().find(id);
    const auto matches = [start = jni::to_utf8(env, prefix), end = jni::to_utf8(env, suffix)](const std::string& name) {
      return name.starts_with(start) && name.ends_with(end);
    };
    return index && std::ranges::any_of(index->path.sources().at(source)->names(), matches);
  });
}

jclass native_define_known(JNIEnv* env, jobject loader, jlong id, jint source, jstring file, jobject domain) {
  const auto index = open_indexes().find(id);
  const auto image = index && index->known[source] ? index->known[source]->find(jni::to_utf8(env, file)) : nullptr;
  return image ? vm::define_from_image(env, loader, image, domain, index->path.sources()[source]->file()) : nullptr;
}

void native_make_known(JNIEnv* env, jclass, jlong id, jint source, jstring file, jclass type) {
  const auto index = open_indexes().find(id);
  if (index && index->known[source]) index->known[source]->add(jni::to_utf8(env, file), vm::image_of(env, type));
}

jni::Global bind_loader_class(JNIEnv* env) {
  jclass type = env->FindClass("insula/loaders/IndexedLoader");
  jni::check(env);
  jni::register_natives(
      env, type,
      {jni::native("isOpen", "(J)Z", native_is_open),
       jni::native("asksParentFirst", "(JLjava/lang/String;)Z", native_asks_parent_first),
       jni::native("find", "(JLjava/lang/String;I)I", native_find),
       jni::native("resolve", "(JILjava/lang/String;)Ljava/lang/String;", native_resolve),
       jni::native("read", "(JILjava/lang/String;)[B", native_read),
       jni::native("hasFile", "(JILjava/lang/String;Ljava/lang/String;)Z", native_has_file),
       jni::native("defineKnown", "(JILjava/lang/String;Ljava/security/ProtectionDomain;)Ljava/lang/Class;",
                   native_define_known),
       jni::native("makeKnown", "(JILjava/lang/String;Ljava/lang/Class;)V", native_make_known)});
  return {env, type};
}

jclass loader_class(JNIEnv* env) {
  static const jni::Global type = bind_loader_class(env);
  return type.as_class();
}

}  // namespace

Loader::Loader(JNIEnv* env, const std::string& name, ClassPath path, Delegation delegation, const Loader* parent) {
  const jni::LocalFrame frame(env);
  std::vector<std::string> locations;
  for (const auto& source : path.sources())
    locations.push_back(source->is_jar() ? source->file() : source->file() / "");
  jclass type = loader_class(env);
  jmethodID constructor =
      jni::method(env, type, "<init>", "(Ljava/lang/String;J[Ljava/lang/String;Linsula/loaders/IndexedLoader;)V");
  jstring java_name = jni::new_string(env, name);
  jobjectArray java_locations = jni::new_strings(env, locations);

  id_ = open_indexes().add(std::make_shared<const Index>(std::move(path), std::move(delegation)));
  jobject loader =
      env->NewObject(type, constructor, java_name, id_, java_locations, parent ? parent->object() : nullptr);
  if (loader == nullptr) open_indexes().remove(id_);
  jni::check(env);
  object_ = {env, loader};
}

Loader::~Loader() { open_indexes().remove(id_); }

jclass Loader::load_class(JNIEnv* env, const std::string& name) const {
  jmethodID load = jni::method(env, loader_class(env), "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");
  jobject type = env->CallObjectMethod(object(), load, jni::new_string(env, name));
  jni::check(env);
  return static_cast<jclass>(type);
}

void Loader::close(JNIEnv* env) {
  open_indexes().remove(id_);
  object_.reset(env);
}

}  // namespace insula::loaders
