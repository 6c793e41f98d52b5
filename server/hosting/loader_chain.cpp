#include "server/hosting/loader_chain.h"

#include <algorithm>
#include <boost/url/pct_string_view.hpp>

#include "loaders/jni.h"

namespace insula {
namespace {

constexpr const char* get_resource = "(Ljava/lang/String;)Ljava/net/URL;";

template <class... Arguments>
jobject ask_java(JNIEnv* env, jobject receiver, const char* method, const char* signature, Arguments... arguments) {
  jclass type = env->GetObjectClass(receiver);
  jobject answer = env->CallObjectMethod(receiver, jni::method(env, type, method, signature), arguments...);
  jni::check(env);
  env->DeleteLocalRef(type);
  return answer;
}

jobject ask_class(JNIEnv* env, const char* owner, const char* method, const char* signature) {
  jclass type = env->FindClass(owner);
  jni::check(env);
  jobject answer = env->CallStaticObjectMethod(type, jni::static_method(env, type, method, signature));
  jni::check(env);
  return answer;
}

class LoaderInspector {
 public:
  LoaderInspector(JNIEnv* env, const std::string& class_name, const std::filesystem::path& app_folder)
      : env_{env}, app_prefix_{app_folder / ""}, resource_{class_name} {
    std::ranges::replace(resource_, '.', '/');
    if (!resource_.empty()) resource_ += ".class";
  }

  LoaderChain inspect(jobject app_loader) && {
    jclass url_loader = env_->FindClass("java/net/URLClassLoader");
    jni::check(env_);
    for (jobject loader = app_loader; loader != nullptr && env_->IsInstanceOf(loader, url_loader);
         loader = ask_java(env_, loader, "getParent", "()Ljava/lang/ClassLoader;")) {
      add_loader(loader);
    }
    chain_.loaders.push_back({"JDK"});
    if (!resource_.empty()) put_winner_first(app_loader);
    return std::move(chain_);
  }

 private:
  void add_loader(jobject loader) {
    LoaderChain::Loader& entry = chain_.loaders.emplace_back();
    entry.name = text(ask_java(env_, loader, "getName", "()Ljava/lang/String;"));
    for (jobject url : elements(ask_java(env_, loader, "getURLs", "()[Ljava/net/URL;"))) {
      entry.sources.push_back(source_of(url));
    }
    if (resource_.empty()) return;
    jobject found = ask_java(env_, loader, "findResources", "(Ljava/lang/String;)Ljava/util/Enumeration;",
                             jni::new_string(env_, resource_));
    jmethodID has_more = jni::method(env_, env_->GetObjectClass(found), "hasMoreElements", "()Z");
    while (env_->CallBooleanMethod(found, has_more)) {
      chain_.copies.push_back({entry.name, source_of(ask_java(env_, found, "nextElement", "()Ljava/lang/Object;"))});
    }
    jni::check(env_);
  }

  // The JDK's classes come before all others, although its resources do not.
  void put_winner_first(jobject app_loader) {
    jobject platform = ask_class(env_, "java/lang/ClassLoader", "getPlatformClassLoader", "()Ljava/lang/ClassLoader;");
    jstring name = jni::new_string(env_, resource_);
    std::vector<LoaderChain::Copy>& copies = chain_.copies;
    if (jobject in_jdk = ask_java(env_, platform, "getResource", get_resource, name)) {
      copies.insert(copies.begin(), {"JDK", source_of(in_jdk)});
    } else if (jobject first = ask_java(env_, app_loader, "getResource", get_resource, name)) {
      const auto winner = std::ranges::find(copies, source_of(first), &LoaderChain::Copy::source);
      if (winner != copies.end()) std::rotate(copies.begin(), winner, winner + 1);
    }
  }

  // "jar:file:/data/work/shop-1/app/WEB-INF/lib/a.jar!/A.class" is "WEB-INF/lib/a.jar", and "jrt:/java.sql/..." is
  // "java.sql".
  std::string source_of(jobject url) const {
    std::string source = text(ask_java(env_, url, "getPath", "()Ljava/lang/String;"));
    if (text(ask_java(env_, url, "getProtocol", "()Ljava/lang/String;")) == "jrt") {
      return source.substr(1, source.find('/', 1) - 1);
    }
    source = source.substr(0, source.find("!/"));
    if (const auto encoded = boost::urls::make_pct_string_view(source)) source = encoded->decode();
    if (source.starts_with("file:")) source.erase(0, source.find('/'));
    if (source.starts_with(app_prefix_)) source.erase(0, app_prefix_.size());
    if (source.ends_with(resource_)) source.resize(source.size() - resource_.size());
    if (source.ends_with('/')) source.pop_back();
    return source;
  }

  std::string text(jobject string) const {
    return string == nullptr ? "" : jni::to_utf8(env_, static_cast<jstring>(string));
  }

  std::vector<jobject> elements(jobject array) const {
    auto* objects = static_cast<jobjectArray>(array);
    std::vector<jobject> all(env_->GetArrayLength(objects));
    for (jsize i = 0; i < std::ssize(all); ++i) all[i] = env_->GetObjectArrayElement(objects, i);
    return all;
  }

  JNIEnv* const env_;
  const std::string app_prefix_;
  std::string resource_;
  LoaderChain chain_;
};

}  // namespace

LoaderChain inspect_context_loader(JNIEnv* env, const std::string& class_name,
                                   const std::filesystem::path& app_folder) {
  const jni::LocalFrame frame{env};
  jobject thread = ask_class(env, "java/lang/Thread", "currentThread", "()Ljava/lang/Thread;");
  jobject loader = ask_java(env, thread, "getContextClassLoader", "()Ljava/lang/ClassLoader;");
  return LoaderInspector{env, class_name, app_folder}.inspect(loader);
}

}  // namespace insula
