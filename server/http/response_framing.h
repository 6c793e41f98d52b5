#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace insula {

// Decides which bytes go around a response's body (RFC 9112 section 6). Does no I/O.
class ResponseFraming {
 public:
  struct Client {
    bool wants_head_only = false;
    bool is_http_1_1 = true;
    bool keep_alive = false;
  };

  // Send `before`, then the first `body_size` of the bytes that were offered, then `after`.
  struct Frame {
    std::string before;
    std::uint64_t body_size = 0;
    std::string after;
  };

  // The arguments are those of Exchange::respond().
  ResponseFraming(Client client, unsigned status, std::string_view fields, std::optional<std::uint64_t> length);

  // Bytes past the declared length, or after the last frame, are dropped.
  Frame frame(std::uint64_t offered);
  Frame last_frame(std::uint64_t offered, std::string_view trailers);

  unsigned status() const { return status_; }
  std::uint64_t body_bytes() const { return body_bytes_; }
  bool is_committed() const { return head_.empty(); }
  // After the last frame: whether the client can tell where the response ends, and may send another request.
  bool keeps_connection() const { return keep_alive_ && (mode_ != Mode::counted || remaining_ == 0); }

 private:
  enum class Mode { no_body, counted, chunked, until_close };

  std::string head_;
  std::uint64_t remaining_ = 0;
  std::uint64_t body_bytes_ = 0;
  unsigned status_;
  Mode mode_ = Mode::no_body;
  bool keep_alive_;
  bool finished_ = false;
};

}  // namespace insula
