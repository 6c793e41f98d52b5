#include "server/http/request_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/error.hpp>
#include <boost/beast/http/status.hpp>
#include <boost/url/authority_view.hpp>
#include <charconv>

#include "config/quantities.h"
#include "server/http/fields.h"
#include "server/http/request_path.h"

namespace insula {

namespace http = boost::beast::http;

void check_authority(std::string_view text) {
  const auto is_port_or_empty = [](std::string_view digits) {
    std::uint16_t port = 0;
    return digits.empty() || std::from_chars(digits.begin(), digits.end(), port).ec == std::errc{};
  };
  const auto parsed = boost::urls::parse_authority(text);
  if (!parsed || parsed->has_userinfo() || !is_port_or_empty(parsed->port())) {
    throw BadRequest{400, "the request names an invalid host"};
  }
}

// Beast checks the grammar. This adds the rules of RFC 9112 that keep two parsers from reading one request differently.
class RequestParser::Events final : public http::basic_parser<true> {
 public:
  explicit Events(const HttpSettings& limits) : limits_{limits} {
    header_limit(std::numeric_limits<std::uint32_t>::max());  // Beast's limit is on one call, ours on the whole head
    body_limit(boost::none);
  }

  std::optional<RequestHead> parse_head(std::string_view& input) {
    std::string_view allowed = input.substr(0, limits_.max_head_size.count - head_size_);
    const std::size_t offered = allowed.size();
    const bool reaches_limit = head_size_ + offered == limits_.max_head_size.count;
    if (!got_some()) allowed.remove_prefix(std::min(allowed.find_first_not_of("\r\n"), offered));  // section 2.2
    feed(allowed);
    head_size_ += offered - allowed.size();
    input.remove_prefix(offered - allowed.size());

    if (is_header_done()) return finish_head();
    if (reaches_limit) {
      const bool in_first_line = head_.text.empty() && allowed.find('\n') == std::string_view::npos;
      throw BadRequest{in_first_line ? 414U : 431U, "the request's head is over " + to_string(limits_.max_head_size)};
    }
    return std::nullopt;
  }

  std::size_t parse_body(std::string_view& input, std::span<char> into) {
    room_ = into;
    while (!is_done() && !input.empty() && !room_.empty()) {
      if (feed(input)) continue;
      if (input.size() > limits_.max_head_size.count) throw BadRequest{400, "a chunk's head or trailer is too long"};
      break;
    }
    return into.size() - room_.size();
  }

  std::string_view trailers() const { return trailers_; }

 private:
  using Text = boost::beast::string_view;
  using Error = boost::beast::error_code;

  // Returns false if it needs more.
  bool feed(std::string_view& input) {
    Error error;
    input.remove_prefix(put({input.data(), input.size()}, error));
    if (error && error != http::error::need_more) throw BadRequest{400, "malformed request: " + error.message()};
    return !error;
  }

  RequestHead finish_head() {
    if (hosts_ > 1 || (hosts_ == 0 && head_.is_http_1_1)) throw BadRequest{400, "the request needs one Host field"};
    if (encodings_ > 0 && (encodings_ > 1 || !chunked() || has_length_ || !head_.is_http_1_1)) {
      throw BadRequest{400, "the length of the request's body is ambiguous"};
    }
    if (!authority_.empty()) add_field(head_.text, "Host", authority_);
    if (!chunked()) head_.content_length = content_length().value_or(0);
    head_.keep_alive = keep_alive();
    head_.expects_continue &= head_.is_http_1_1 && !is_done();
    return std::move(head_);
  }

  static void add_field(std::string& fields, std::string_view name, std::string_view value) {
    fields.append(name).append(": ").append(value).append("\r\n");
  }

  // Section 3.2.2: the host of an absolute target replaces the Host field.
  std::string origin_form(std::string_view target) {
    const std::size_t scheme_end = target.starts_with('/') ? std::string_view::npos : target.find("://");
    const std::string_view scheme = target.substr(0, scheme_end);
    if (scheme_end == std::string_view::npos ||
        !(equals_in_any_case(scheme, "http") || equals_in_any_case(scheme, "https"))) {
      return std::string{target};
    }
    target.remove_prefix(scheme_end + 3);
    authority_ = target.substr(0, target.find_first_of("/?"));
    check_authority(authority_);
    target.remove_prefix(authority_.size());
    return (target.starts_with('/') ? "" : "/") + std::string{target};
  }

  void on_request_impl(http::verb verb, Text method, Text raw_target, int version, Error&) override {
    constexpr std::size_t usual_head_size = 512;
    if (verb == http::verb::connect) throw BadRequest{405, "CONNECT is for proxies"};
    const std::string target = origin_form(raw_target);
    head_.path = verb == http::verb::options && target == "*" ? target : canonical_path(target);
    head_.is_http_1_1 = version == 11;
    head_.text.reserve(usual_head_size);
    head_.text.append(method).append(" ").append(target).append(version == 11 ? " HTTP/1.1\r\n" : " HTTP/1.0\r\n");
  }

  void on_field_impl(http::field field, Text name, Text value, Error&) override {
    if (++fields_ > limits_.max_headers) {
      throw BadRequest{431, fmt::format("the request has over {} header fields", limits_.max_headers)};
    }
    if (is_header_done()) return add_field(trailers_, name, value);

    if (field == http::field::host) {
      ++hosts_;
      if (!authority_.empty()) return;
      check_authority(value);
    } else if (field == http::field::content_length) {
      has_length_ = true;
    } else if (field == http::field::transfer_encoding) {
      ++encodings_;
      if (!equals_in_any_case(value, "chunked")) throw BadRequest{400, "the only transfer coding accepted is chunked"};
    } else if (field == http::field::expect) {
      if (!equals_in_any_case(value, "100-continue")) throw BadRequest{417, "only 100-continue can be expected"};
      head_.expects_continue = true;
    }
    add_field(head_.text, name, value);
  }

  std::size_t on_body_impl(Text bytes, Error&) override {
    const std::size_t taken = bytes.copy(room_.data(), room_.size());
    room_ = room_.subspan(taken);
    return taken;
  }

  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, Error& error) override {
    return on_body_impl(bytes, error);
  }
  void on_response_impl(int, Text, int, Error&) override {}
  void on_header_impl(Error&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Error&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}

  const HttpSettings& limits_;
  RequestHead head_;
  std::string authority_;
  std::string trailers_;
  std::span<char> room_;
  std::size_t head_size_ = 0;
  unsigned fields_ = 0;
  unsigned hosts_ = 0;
  unsigned encodings_ = 0;
  bool has_length_ = false;
};

RequestParser::RequestParser(const HttpSettings& limits) : events_{std::make_unique<Events>(limits)} {}
RequestParser::~RequestParser() = default;

std::optional<RequestHead> RequestParser::parse_head(std::string_view& input) { return events_->parse_head(input); }

std::size_t RequestParser::parse_body(std::string_view& input, std::span<char> into) {
  return events_->parse_body(input, into);
}

bool RequestParser::has_begun() const { return events_->got_some(); }
bool RequestParser::is_finished() const { return events_->is_done(); }
std::string_view RequestParser::trailers() const { return events_->trailers(); }

std::string_view reason_phrase(unsigned status) {
  const http::status known = http::int_to_status(status);
  return known == http::status::unknown ? std::string_view{} : std::string_view{http::obsolete_reason(known)};
}

}  // namespace insula
