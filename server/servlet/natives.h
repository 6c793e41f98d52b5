// The native methods of the Java engine, one file for each class that has some.
#pragma once

#include <jni.h>

#include <string>
#include <string_view>

#include "loaders/handle_table.h"
#include "loaders/loader.h"
#include "server/exchange.h"
#include "server/servlet/session_ids.h"

namespace insula::servlet {

// The exchanges that Java is working on.
inline jni::HandleTable<Exchange>& open_exchanges() { return jni::HandleTable<Exchange>::instance(); }

// What a version's Java half tells the server: its tasks, and which sessions it has.
class TaskQueue {
 public:
  virtual ~TaskQueue() = default;
  virtual void submit(Duration delay, jlong task) = 0;

  SessionIds session_ids;
};

inline jni::HandleTable<TaskQueue>& task_queues() { return jni::HandleTable<TaskQueue>::instance(); }

// In the order of Host.Level.
enum class LogLevel { info, warning, error };

// Logs a message that may hold an app's or a client's text. None of its lines can pass for an entry of its own.
void log_for_app(LogLevel level, std::string_view app, std::string_view message);

// Apps with the same settings share their connections.
jlong redis_handle(const RedisSettings& settings);

// Null counts as empty.
inline std::string copy_of(JNIEnv* env, jbyteArray array) {
  std::string bytes(array == nullptr ? 0 : env->GetArrayLength(array), '\0');
  if (!bytes.empty()) env->GetByteArrayRegion(array, 0, std::ssize(bytes), reinterpret_cast<jbyte*>(bytes.data()));
  return bytes;
}

void register_redis_natives(JNIEnv* env, const loaders::Loader& engine);
void register_exchange_natives(JNIEnv* env, const loaders::Loader& engine);
void register_host_natives(JNIEnv* env, const loaders::Loader& engine);

}  // namespace insula::servlet
