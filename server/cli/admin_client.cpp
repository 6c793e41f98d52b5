#include "server/cli/admin_client.h"

#include <fmt/core.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/host_name_verification.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>
#include <cstring>
#include <fstream>

namespace insula {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

// A connection with or without TLS, as one type of synchronous stream.
class ClientStream {
 public:
  void connect(const std::string& host, const std::string& port) {
    asio::connect(socket_, asio::ip::tcp::resolver{context_}.resolve(host, port));
    socket_.set_option(asio::ip::tcp::no_delay{true});
  }

  void secure(const std::string& host, const std::filesystem::path& authorities) {
    asio::ssl::context settings{asio::ssl::context::tls_client};
    settings.set_default_verify_paths();
    if (!authorities.empty()) settings.load_verify_file(authorities);
    tls_.emplace(socket_, settings);
    tls_->set_verify_mode(asio::ssl::verify_peer);
    // A server that shows the very certificate that we were given needs no name: it is often dialled by its address.
    const std::unique_ptr<BIO, decltype(&BIO_free)> file{BIO_new_file(authorities.c_str(), "r"), BIO_free};
    const std::shared_ptr<X509> given{file ? PEM_read_bio_X509(file.get(), nullptr, nullptr, nullptr) : nullptr,
                                      X509_free};
    tls_->set_verify_callback([given, host](bool is_valid, asio::ssl::verify_context& check) {
      return (given && X509_cmp(given.get(), X509_STORE_CTX_get0_cert(check.native_handle())) == 0) ||
             asio::ssl::host_name_verification{host}(is_valid, check);
    });
    SSL_set_tlsext_host_name(tls_->native_handle(), host.c_str());
    tls_->handshake(asio::ssl::stream_base::client);
  }

  // False if the server has stopped reading, in which case its reason is waiting to be read.
  bool send(std::string_view bytes) {
    error_code error;
    tls_ ? asio::write(*tls_, asio::buffer(bytes), error) : asio::write(socket_, asio::buffer(bytes), error);
    return !error;
  }

  template <class Buffers, class... Error>
  std::size_t read_some(const Buffers& into, Error&... error) {
    return tls_ ? tls_->read_some(into, error...) : socket_.read_some(into, error...);
  }

 private:
  asio::io_context context_;
  asio::ip::tcp::socket socket_{context_};
  std::optional<asio::ssl::stream<asio::ip::tcp::socket&>> tls_;
};

std::runtime_error unreadable_upload(const std::filesystem::path& file) {
  return std::runtime_error{fmt::format("cannot read {}: {}", file.string(), std::strerror(errno))};
}

void send_upload(ClientStream& stream, const AdminClient::Upload& upload, std::uint64_t size) {
  std::ifstream in{upload.file, std::ios::binary};
  std::string piece;
  for (std::uint64_t sent = 0; sent < size;) {
    piece.resize(std::min<std::uint64_t>(size - sent, 256 << 10));
    if (!in.read(piece.data(), std::ssize(piece))) throw unreadable_upload(upload.file);
    if (!stream.send(piece)) return;
    upload.on_progress(sent += piece.size(), size);
  }
}

AdminClient::Answer read_answer(ClientStream& stream) {
  namespace http = boost::beast::http;
  boost::beast::flat_buffer buffer;
  http::response_parser<http::string_body> parser;
  parser.body_limit(1U << 30);
  http::read(stream, buffer, parser);
  auto& response = parser.get();
  return {response.result_int(), std::move(response.body()), std::string{response["Log-Cursor"]}};
}

}  // namespace

AdminClient::AdminClient(const std::string& server, std::string token, std::filesystem::path authorities)
    : token_{std::move(token)}, authorities_{std::move(authorities)} {
  const std::string text = server.find("://") == std::string::npos ? "http://" + server : server;
  const auto url = boost::urls::parse_uri(text);
  is_secure_ = url && url->scheme_id() == boost::urls::scheme::https;
  if (!url || !(is_secure_ || url->scheme_id() == boost::urls::scheme::http) || url->encoded_path().size() > 1) {
    throw std::runtime_error{fmt::format("{:?} is not a server's address, such as http://127.0.0.1:8081", server)};
  }
  authority_ = std::string_view{url->encoded_host_and_port()};
  host_ = url->host_address();
  port_ = url->has_port() ? std::string{url->port()} : is_secure_ ? "443" : "80";
}

AdminClient::Answer AdminClient::call(std::string_view method, const std::string& path, const std::string& query,
                                      const Upload* upload) const {
  const std::uint64_t size = upload == nullptr ? 0 : std::filesystem::file_size(upload->file);
  const std::string head =
      fmt::format("{} {}{}{} HTTP/1.1\r\nHost: {}\r\nAuthorization: Bearer {}\r\nContent-Length: {}\r\n\r\n", method,
                  std::string_view{boost::urls::url{}.set_path(path).buffer()}, query.empty() ? "" : "?", query,
                  authority_, token_, size);
  try {
    ClientStream stream;
    stream.connect(host_, port_);
    if (is_secure_) stream.secure(host_, authorities_);
    if (stream.send(head) && upload != nullptr) send_upload(stream, *upload, size);
    return read_answer(stream);
  } catch (const boost::system::system_error& failure) {
    const bool is_about_tls = failure.code().category() == asio::error::get_ssl_category();
    throw std::runtime_error{fmt::format(
        "no answer from the admin API at {}://{}: {}. {}", is_secure_ ? "https" : "http", authority_,
        failure.code().message(),
        is_about_tls ? "Check the host's name, or pass its authority as --cacert." : "Is the daemon running there?")};
  }
}

}  // namespace insula
