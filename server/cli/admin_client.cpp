#include "server/cli/admin_client.h"

#include <fmt/core.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/file_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>

namespace insula {

AdminClient::AdminClient(const std::string& server, std::string token) : token_{std::move(token)} {
  const std::string text = server.find("://") == std::string::npos ? "http://" + server : server;
  const auto url = boost::urls::parse_uri(text);
  if (!url || url->scheme_id() != boost::urls::scheme::http || url->encoded_path().size() > 1) {
    throw std::runtime_error{fmt::format("{:?} is not a server's address, such as http://127.0.0.1:8081", server)};
  }
  authority_ = std::string_view{url->encoded_host_and_port()};
  host_ = url->host_address();
  port_ = url->has_port() ? std::string{url->port()} : "80";
}

AdminClient::Answer AdminClient::call(std::string_view method, const std::string& path,
                                      const std::filesystem::path& upload) const {
  namespace beast = boost::beast;
  using boost::asio::ip::tcp;

  beast::http::request<beast::http::file_body> request;
  request.method_string(method);
  request.target(boost::urls::url{}.set_path(path).buffer());
  request.set(beast::http::field::host, authority_);
  request.set(beast::http::field::authorization, "Bearer " + token_);
  beast::error_code error;
  // A file body must have a file, even to send nothing.
  request.body().open(upload.empty() ? "/dev/null" : upload.c_str(), beast::file_mode::scan, error);
  if (error) throw std::runtime_error{fmt::format("cannot read {}: {}", upload.string(), error.message())};
  request.content_length(request.body().size());

  try {
    boost::asio::io_context context;
    tcp::socket socket{context};
    boost::asio::connect(socket, tcp::resolver{context}.resolve(host_, port_));
    beast::http::write(socket, request, error);  // a daemon that stops reading has its reason waiting for us
    beast::flat_buffer buffer;
    beast::http::response<beast::http::string_body> response;
    beast::http::read(socket, buffer, response);
    return {response.result_int(), std::move(response.body())};
  } catch (const boost::system::system_error& failure) {
    throw std::runtime_error{fmt::format("no answer from the admin API at http://{}: {}. Is the daemon running there?",
                                         authority_, failure.code().message())};
  }
}

}  // namespace insula
