#include "server/http/tls.h"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <utility>

namespace insula {
namespace {

constexpr std::string_view answer_to_plain_http =
    "HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n"
    "400 Bad Request: this port speaks HTTPS\n";

[[noreturn]] void refuse_tls_file(std::string_view role, const std::filesystem::path& file, std::string_view expected) {
  const unsigned long error = ERR_get_error();
  ERR_clear_error();
  const char* reason = ERR_SYSTEM_ERROR(error) ? std::strerror(ERR_GET_REASON(error)) : ERR_reason_error_string(error);
  throw std::runtime_error{fmt::format("cannot use the TLS {} {}: {}. It must be {}.", role, file.string(),
                                       reason == nullptr ? "unreadable" : reason, expected)};
}

void ask_for_client_certificates(SSL_CTX* context, const TlsSettings& settings) {
  const std::filesystem::path& file = settings.client_authorities;
  if (SSL_CTX_load_verify_file(context, file.c_str()) != 1) {
    refuse_tls_file("client authorities", file, "a PEM file of certificates");
  }
  SSL_CTX_set_client_CA_list(context, SSL_load_client_CA_file(file.c_str()));
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);  // they need not be roots
  const bool is_required = settings.client_certificates == ClientCertificates::required;
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | (is_required ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0), nullptr);

  // A resumed session has lost its chain, and could outlast its certificate.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(context, 0);
}

std::string as_pem(const STACK_OF(X509) * chain) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> text{BIO_new(BIO_s_mem()), BIO_free};
  if (!text) throw std::bad_alloc{};
  for (int i = 0; i < sk_X509_num(chain); ++i) PEM_write_bio_X509(text.get(), sk_X509_value(chain, i));
  char* start = nullptr;
  const long size = BIO_get_mem_data(text.get(), &start);
  return {start, start + size};
}

}  // namespace

TlsIdentity::TlsIdentity(const TlsSettings& files) : context_{SSL_CTX_new(TLS_server_method()), SSL_CTX_free} {
  SSL_CTX* context = context_.get();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context,
                   SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });  // never prompt

  ERR_clear_error();
  if (SSL_CTX_use_certificate_chain_file(context, files.certificate.c_str()) != 1) {
    refuse_tls_file("certificate", files.certificate, "a PEM file, with the server's certificate first");
  }
  if (SSL_CTX_use_PrivateKey_file(context, files.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    refuse_tls_file("key", files.key, "the certificate's key, as PEM without a pass phrase");
  }
  if (!files.client_authorities.empty()) ask_for_client_certificates(context, files);
}

TlsStream::TlsStream(const TlsIdentity& identity, int descriptor) : ssl_{SSL_new(identity.context_.get())} {
  if (ssl_ == nullptr) throw std::bad_alloc{};
  SSL_set_fd(ssl_, descriptor);
  SSL_set_accept_state(ssl_);
}

TlsStream::~TlsStream() { SSL_free(ssl_); }

std::optional<std::size_t> TlsStream::try_receive(std::span<char> into) {
  const std::lock_guard lock{mutex_};
  if (is_over_) return 0;
  ERR_clear_error();
  const int result = SSL_read(ssl_, into.data(), static_cast<int>(std::min(into.size(), record_size)));
  reader_needs_room_ = result < 0 && SSL_want_write(ssl_);
  if (ERR_GET_REASON(ERR_peek_error()) == SSL_R_HTTP_REQUEST) {
    std::array<char, record_size> unread;  // which would reset the connection
    ::recv(SSL_get_fd(ssl_), unread.data(), unread.size(), 0);
    ::send(SSL_get_fd(ssl_), answer_to_plain_http.data(), answer_to_plain_http.size(), MSG_NOSIGNAL);
  }
  return outcome(result);
}

std::optional<std::size_t> TlsStream::try_send(std::span<const std::string_view> parts) {
  std::array<char, record_size> record;
  std::size_t size = 0;
  for (const std::string_view part : parts) size += part.copy(record.data() + size, record.size() - size);
  const std::lock_guard lock{mutex_};
  if (is_over_) return 0;
  ERR_clear_error();
  return outcome(SSL_write(ssl_, record.data(), static_cast<int>(size)));
}

std::optional<std::size_t> TlsStream::outcome(int result) {
  if (result > 0) return result;
  const int error = SSL_get_error(ssl_, result);
  if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) return std::nullopt;
  is_over_ = error != SSL_ERROR_ZERO_RETURN;  // a client that has only finished sending can still be answered
  return 0;
}

void TlsStream::say_goodbye() {
  const std::lock_guard lock{mutex_};
  if (!is_over_ && SSL_is_init_finished(ssl_) && (SSL_get_shutdown(ssl_) & SSL_SENT_SHUTDOWN) == 0) SSL_shutdown(ssl_);
}

TlsFacts TlsStream::facts() const {
  const std::lock_guard lock{mutex_};
  unsigned id_size = 0;
  const unsigned char* id = SSL_SESSION_get_id(SSL_get_session(ssl_), &id_size);
  return {.protocol = SSL_get_version(ssl_),
          .cipher_suite = SSL_CIPHER_standard_name(SSL_get_current_cipher(ssl_)),
          .key_bits = SSL_get_cipher_bits(ssl_, nullptr),
          .session_id = fmt::format("{:02x}", fmt::join(id, id + id_size, "")),
          .client_chain = as_pem(SSL_get0_verified_chain(ssl_))};
}

TlsStream::Awaits TlsStream::reader_awaits() const {
  const std::lock_guard lock{mutex_};
  return SSL_pending(ssl_) > 0 ? Awaits::nothing : reader_needs_room_ ? Awaits::room : Awaits::input;
}

}  // namespace insula
