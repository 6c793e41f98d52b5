#include "loaders/loader.h"

#include <algorithm>
#include <memory>
#include <set>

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
    if (!starts_with_folder()) return;
    for (const std::string& name : path.sources().front()->names()) folder_packages.emplace(package_of(name));
  }

  static std::string_view package_of(std::string_view file) { return file.substr(0, file.rfind('/') + 1); }
  bool starts_with_folder() const { return !path.sources().empty() && !path.sources().front()->is_jar(); }

  // A look into the folder is a system call, which a class of a jar is spared unless the folder began with its package.
  std::optional<std::size_t> find_class(const std::string& file) const {
    if (!starts_with_folder() || folder_packages.contains(package_of(file))) return path.find(file);
    if (const auto jar = path.find(file, 1)) return jar;
    return path.sources().front()->resolve(file) ? std::optional<std::size_t>(0) : std::nullopt;
  }

  ClassPath path;
  Delegation delegation;
  std::vector<std::shared_ptr<const KnownClasses>> known;  // null for a folder, whose files may change
  std::set<std::string, std::less<>> folder_packages;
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

jint native_find_class_file(JNIEnv* env, jclass, jlong id, jstring file) {
  const auto index = open_indexes().find(id);
  const auto source = index ? index->find_class(jni::to_utf8(env, file)) : std::nullopt;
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
       jni::native("findClassFile", "(JLjava/lang/String;)I", native_find_class_file),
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

std::shared_ptr<const void> Loader::keep_jars() const {
  const auto index = open_indexes().find(id_);
  if (!index) return nullptr;
  std::vector<std::shared_ptr<const void>> kept{index};
  for (const auto& classes : index->known) {
    if (classes) classes->keep_all(kept);
  }
  return std::make_shared<decltype(kept)>(std::move(kept));
}

void Loader::close(JNIEnv* env) {
  open_indexes().remove(id_);
  object_.reset(env);
}

}  // namespace insula::loaders
