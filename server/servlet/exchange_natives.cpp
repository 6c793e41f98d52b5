// insula.servlet.http.Exchange. Bytes pass through a buffer on the stack: a pinned array would hold its region for as
// long as a slow client takes.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "server/servlet/natives.h"
#include "server/servlet/recent_files.h"

namespace insula::servlet {
namespace {

// Most responses fit, and leave in one system call; it is small beside the stack that the VM keeps for native code.
constexpr jint transfer_size = 32 << 10;
using TransferBuffer = std::array<char, transfer_size>;

struct ClientFaultClass {
  jni::Global type;
  jmethodID constructor = nullptr;
} client_fault;

void throw_client_fault(JNIEnv* env, const ExchangeError& error) {
  const jint status = error.kind() == ExchangeError::Kind::stalled ? 408 : 400;
  jstring message = env->NewStringUTF(error.what());
  if (message == nullptr) return;
  jobject fault = env->NewObject(client_fault.type.as_class(), client_fault.constructor, status, message);
  if (fault != nullptr) env->Throw(static_cast<jthrowable>(fault));
}

// Runs I/O on the exchange, and turns its failures into Java's.
template <typename Body>
auto transfer(JNIEnv* env, jlong id, Body body) {
  using Result = std::invoke_result_t<Body, Exchange&>;
  return jni::guarded(env, [&]() -> Result {
    try {
      const auto exchange = open_exchanges().find(id);
      if (!exchange) throw ExchangeError(ExchangeError::Kind::closed, "the request has ended");
      return body(*exchange);
    } catch (const ExchangeError& error) {
      throw_client_fault(env, error);
      return Result();
    }
  });
}

// Gives `write` all but the last piece, which may be empty, and that to `last`.
template <typename Write, typename Last>
void write_in_pieces(JNIEnv* env, jbyteArray bytes, jint offset, jint length, Write write, Last last) {
  TransferBuffer buffer;
  for (;; offset += transfer_size, length -= transfer_size) {
    const jint count = std::min(length, transfer_size);
    env->GetByteArrayRegion(bytes, offset, count, reinterpret_cast<jbyte*>(buffer.data()));
    if (env->ExceptionCheck()) return;
    const std::span<const char> piece(buffer.data(), count);
    if (count == length) return last(piece);
    write(piece);
  }
}

jint exchange_read(JNIEnv* env, jclass, jlong id, jbyteArray into, jint offset, jint length) {
  return transfer(env, id, [&](Exchange& exchange) -> jint {
    TransferBuffer buffer;
    const auto count = static_cast<jint>(exchange.read(std::span(buffer).first(std::min(length, transfer_size))));
    env->SetByteArrayRegion(into, offset, count, reinterpret_cast<const jbyte*>(buffer.data()));
    return count == 0 ? -1 : count;
  });
}

jint exchange_try_read(JNIEnv* env, jclass, jlong id, jbyteArray into) {
  return transfer(env, id, [&](Exchange& exchange) -> jint {
    TransferBuffer buffer;
    const auto size = exchange.try_read(std::span(buffer).first(std::min(env->GetArrayLength(into), transfer_size)));
    const auto count = static_cast<jint>(size.value_or(0));
    env->SetByteArrayRegion(into, 0, count, reinterpret_cast<const jbyte*>(buffer.data()));
    return size == 0U ? -1 : count;
  });
}

void set_head(JNIEnv* env, Exchange& exchange, jint status, jbyteArray fields, jint size, jlong length) {
  thread_local std::string text;  // keeps its capacity
  text.resize(size);
  env->GetByteArrayRegion(fields, 0, size, reinterpret_cast<jbyte*>(text.data()));
  exchange.respond(status, text, length < 0 ? std::nullopt : std::optional<std::uint64_t>(length));
}

void send_last(JNIEnv* env, Exchange& exchange, jbyteArray bytes, jint count, std::string_view trailers) {
  write_in_pieces(
      env, bytes, 0, count, [&](auto piece) { exchange.write(piece); },
      [&](auto piece) { exchange.finish(piece, trailers); });
}

void exchange_respond(JNIEnv* env, jclass, jlong id, jint status, jbyteArray fields, jint fields_size, jlong length) {
  transfer(env, id, [&](Exchange& exchange) { set_head(env, exchange, status, fields, fields_size, length); });
}

void exchange_respond_whole(JNIEnv* env, jclass, jlong id, jint status, jbyteArray fields, jint fields_size,
                            jlong length, jbyteArray bytes, jint count) {
  transfer(env, id, [&](Exchange& exchange) {
    set_head(env, exchange, status, fields, fields_size, length);
    send_last(env, exchange, bytes, count, {});
  });
}

void exchange_write(JNIEnv* env, jclass, jlong id, jbyteArray bytes, jint offset, jint length) {
  transfer(env, id, [&](Exchange& exchange) {
    const auto write = [&](auto piece) { exchange.write(piece); };
    write_in_pieces(env, bytes, offset, length, write, write);
  });
}

jboolean exchange_try_write(JNIEnv* env, jclass, jlong id, jbyteArray bytes, jint offset, jint length) {
  return transfer(env, id, [&](Exchange& exchange) -> jboolean {
    bool all_sent = false;
    const auto write = [&](auto piece) { all_sent = exchange.try_write(piece); };
    write_in_pieces(env, bytes, offset, length, write, write);
    return all_sent;
  });
}

void exchange_finish(JNIEnv* env, jclass, jlong id, jbyteArray bytes, jint count, jbyteArray trailers) {
  transfer(env, id, [&](Exchange& exchange) { send_last(env, exchange, bytes, count, copy_of(env, trailers)); });
}

class ServedFile {
 public:
  explicit ServedFile(const std::string& path) : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), path);
  }
  ServedFile(const ServedFile&) = delete;
  ServedFile& operator=(const ServedFile&) = delete;
  ~ServedFile() { ::close(descriptor_); }

  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

void exchange_finish_with_file(JNIEnv* env, jclass, jlong id, jstring path, jlong offset, jlong length, jlong version,
                               jbyteArray fields_to_repeat) {
  transfer(env, id, [&](Exchange& exchange) {
    const ServedFile file(jni::to_utf8(env, path));
    // A small file shares a packet with the head.
    TransferBuffer buffer;
    if (length <= transfer_size && ::pread(file.descriptor(), buffer.data(), length, offset) == length) {
      if (fields_to_repeat != nullptr) {
        RecentFiles::instance().remember(
            version, exchange.path(),
            {.status = 200, .fields = copy_of(env, fields_to_repeat), .body = std::string(buffer.data(), length)});
      }
      return exchange.finish(std::span(buffer).first(length), {});
    }
    exchange.send_file(file.descriptor(), offset, length);
    exchange.finish({}, {});
  });
}

// The remaining methods throw nothing in Java: an exchange that has ended has no answers and takes no orders.

jboolean exchange_body_finished(JNIEnv*, jclass, jlong id) {
  const auto exchange = open_exchanges().find(id);
  return !exchange || exchange->body_finished();
}

jstring exchange_trailers(JNIEnv* env, jclass, jlong id) {
  const auto exchange = open_exchanges().find(id);
  return jni::guarded(env, [&] { return jni::new_string(env, exchange ? exchange->trailers() : ""); });
}

jstring exchange_ip(JNIEnv* env, jclass, jlong id, jboolean remote) {
  const auto exchange = open_exchanges().find(id);
  return exchange ? env->NewStringUTF((remote ? exchange->remote() : exchange->local()).ip.c_str()) : nullptr;
}

jint exchange_port(JNIEnv*, jclass, jlong id, jboolean remote) {
  const auto exchange = open_exchanges().find(id);
  return exchange ? (remote ? exchange->remote() : exchange->local()).port : -1;
}

// As TlsFacts.java reads it.
jstring exchange_tls(JNIEnv* env, jclass, jlong id) {
  return jni::guarded(env, [&]() -> jstring {
    const auto exchange = open_exchanges().find(id);
    const std::optional<TlsFacts> tls = exchange ? exchange->tls() : std::nullopt;
    if (!tls) return nullptr;
    return jni::new_string(env, fmt::format("{}\n{}\n{}\n{}\n{}", tls->protocol, tls->cipher_suite, tls->key_bits,
                                            tls->session_id, tls->client_chain));
  });
}

jlong exchange_connection_id(JNIEnv*, jclass, jlong id) {
  const auto exchange = open_exchanges().find(id);
  return exchange ? static_cast<jlong>(exchange->connection_id()) : -1;
}

template <void (Exchange::*order)()>
void exchange_order(JNIEnv*, jclass, jlong id) {
  if (const auto exchange = open_exchanges().find(id)) (*exchange.*order)();
}

void exchange_set_timeout(JNIEnv*, jclass, jlong id, jlong millis) {
  // Apps say "never" with Long.MAX_VALUE too, which would overflow the clock.
  constexpr Duration never = std::chrono::years{10};
  const bool is_finite = millis > 0 && Duration{millis} < never;
  if (const auto exchange = open_exchanges().find(id)) {
    exchange->set_timeout(is_finite ? std::optional(Duration{millis}) : std::nullopt);
  }
}

}  // namespace

void register_exchange_natives(JNIEnv* env, const loaders::Loader& engine) {
  client_fault.type = {env, engine.load_class(env, "insula.servlet.http.Exchange$ClientFault")};
  client_fault.constructor = jni::method(env, client_fault.type.as_class(), "<init>", "(ILjava/lang/String;)V");
  jni::register_natives(env, engine.load_class(env, "insula.servlet.http.Exchange"),
                        {
                            jni::native("read", "(J[BII)I", exchange_read),
                            jni::native("tryRead", "(J[B)I", exchange_try_read),
                            jni::native("tryWrite", "(J[BII)Z", exchange_try_write),
                            jni::native("respond", "(JI[BIJ)V", exchange_respond),
                            jni::native("respondWhole", "(JI[BIJ[BI)V", exchange_respond_whole),
                            jni::native("write", "(J[BII)V", exchange_write),
                            jni::native("finish", "(J[BI[B)V", exchange_finish),
                            jni::native("finishWithFile", "(JLjava/lang/String;JJJ[B)V", exchange_finish_with_file),
                            jni::native("bodyFinished", "(J)Z", exchange_body_finished),
                            jni::native("trailers", "(J)Ljava/lang/String;", exchange_trailers),
                            jni::native("ip", "(JZ)Ljava/lang/String;", exchange_ip),
                            jni::native("port", "(JZ)I", exchange_port),
                            jni::native("tls", "(J)Ljava/lang/String;", exchange_tls),
                            jni::native("connectionId", "(J)J", exchange_connection_id),
                            jni::native("abort", "(J)V", exchange_order<&Exchange::abort>),
                            jni::native("suspend", "(J)V", exchange_order<&Exchange::suspend>),
                            jni::native("wake", "(J)V", exchange_order<&Exchange::wake>),
                            jni::native("awaitReadable", "(J)V", exchange_order<&Exchange::await_readable>),
                            jni::native("awaitWritable", "(J)V", exchange_order<&Exchange::await_writable>),
                            jni::native("setTimeout", "(JJ)V", exchange_set_timeout),
                        });
}

}  // namespace insula::servlet
