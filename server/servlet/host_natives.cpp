// insula.servlet.Host.
#include <fmt/format.h>
#include <openssl/rand.h>
#include <spdlog/spdlog.h>

#include <array>

#include "config/password.h"
#include "server/hosting/app_log.h"
#include "server/http/request_parser.h"
#include "server/servlet/natives.h"

namespace insula::servlet {
namespace {

void host_log(JNIEnv* env, jclass, jint level, jstring app, jstring message) {
  log_for_app(static_cast<LogLevel>(level), jni::to_utf8(env, app), jni::to_utf8(env, message));
}

void host_submit(JNIEnv*, jclass, jlong id, jlong delay_millis, jlong task) {
  if (const auto queue = task_queues().find(id)) queue->submit(Duration{delay_millis}, task);
}

void host_route_session(JNIEnv* env, jclass, jlong id, jstring session, jboolean is_here) {
  if (const auto queue = task_queues().find(id)) queue->session_ids.set(jni::to_utf8(env, session), is_here != 0);
}

jstring host_new_token(JNIEnv* env, jclass) {
  return jni::guarded(env, [&] {
    std::array<unsigned char, 16> bytes{};
    if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw std::runtime_error("the system gives no random bytes");
    return env->NewStringUTF(fmt::format("{:02X}", fmt::join(bytes, "")).c_str());
  });
}

jboolean host_password_matches(JNIEnv* env, jclass, jbyteArray password, jstring hash) {
  return jni::guarded(env, [&] { return password_matches(copy_of(env, password), jni::to_utf8(env, hash)); });
}

jstring host_server_info(JNIEnv* env, jclass) { return env->NewStringUTF("Insula/" INSULA_VERSION); }

jstring host_reason_phrase(JNIEnv* env, jclass, jint status) {
  return env->NewStringUTF(std::string(reason_phrase(status)).c_str());
}

}  // namespace

void log_for_app(LogLevel level, std::string_view app, std::string_view message) {
  std::string text;
  for (const char c : message) {
    const bool is_control = (static_cast<unsigned char>(c) < ' ' && c != '\t') || c == '\x7f';
    text += c == '\n' ? "\n    " : is_control ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  }
  constexpr std::array levels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  spdlog::log(levels.at(static_cast<std::size_t>(level)), "{}: {}", app, text);
  AppLog::note(app, text);
}

void register_host_natives(JNIEnv* env, const loaders::Loader& engine) {
  jni::register_natives(env, engine.load_class(env, "insula.servlet.Host"),
                        {
                            jni::native("log", "(ILjava/lang/String;Ljava/lang/String;)V", host_log),
                            jni::native("submit", "(JJJ)V", host_submit),
                            jni::native("routeSession", "(JLjava/lang/String;Z)V", host_route_session),
                            jni::native("newToken", "()Ljava/lang/String;", host_new_token),
                            jni::native("passwordMatches", "([BLjava/lang/String;)Z", host_password_matches),
                            jni::native("serverInfo", "()Ljava/lang/String;", host_server_info),
                            jni::native("reasonPhrase", "(I)Ljava/lang/String;", host_reason_phrase),
                        });
}

}  // namespace insula::servlet
