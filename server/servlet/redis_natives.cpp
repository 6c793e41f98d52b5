// insula.servlet.RedisSessions.
#include <algorithm>
#include <mutex>
#include <utility>

#include "server/servlet/natives.h"
#include "server/servlet/redis.h"

namespace insula::servlet {
namespace {

jni::HandleTable<Redis>& redis_servers() { return jni::HandleTable<Redis>::instance(); }

jobjectArray redis_call(JNIEnv* env, jclass, jlong server, jobjectArray command) {
  return jni::guarded(env, [&] {
    Redis::Words words;
    for (jsize i = 0; i < env->GetArrayLength(command); ++i) {
      jobject word = env->GetObjectArrayElement(command, i);
      words.push_back(copy_of(env, static_cast<jbyteArray>(word)));
      env->DeleteLocalRef(word);
    }
    const Redis::Words reply = redis_servers().find(server)->call(words);
    jobjectArray result = env->NewObjectArray(static_cast<jsize>(reply.size()), env->FindClass("[B"), nullptr);
    jni::check(env);
    for (jsize i = 0; i < std::ssize(reply); ++i) {
      const jni::LocalFrame frame(env);
      env->SetObjectArrayElement(result, i, jni::new_bytes(env, reply[i]));
    }
    return result;
  });
}

}  // namespace

jlong redis_handle(const RedisSettings& settings) {
  static std::mutex mutex;
  static std::vector<std::pair<RedisSettings, jlong>> known;
  const std::lock_guard lock(mutex);
  const auto found = std::ranges::find(known, settings, &std::pair<RedisSettings, jlong>::first);
  if (found != known.end()) return found->second;
  return known.emplace_back(settings, redis_servers().add(std::make_shared<Redis>(settings))).second;
}

void register_redis_natives(JNIEnv* env, const loaders::Loader& engine) {
  jni::register_natives(env, engine.load_class(env, "insula.servlet.RedisSessions"),
                        {jni::native("call", "(J[[B)[[B", redis_call)});
}

}  // namespace insula::servlet
