#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "config/settings.h"
#include "server/http/request_head.h"

namespace insula {

// Parses one request from bytes as they come. Both parse calls remove what they used from the front of `input`, which
// must be offered again, with more, if they leave some. They throw BadRequest, after which the parser is of no use.
class RequestParser {
 public:
  explicit RequestParser(const HttpSettings& limits);
  ~RequestParser();

  // Returns the head once it is whole.
  std::optional<RequestHead> parse_head(std::string_view& input);
  // Returns how many bytes of the body it put in `into`.
  std::size_t parse_body(std::string_view& input, std::span<char> into);

  // Whether anything but empty lines has come.
  bool has_begun() const;
  bool is_finished() const;
  std::string_view trailers() const;

 private:
  class Events;
  std::unique_ptr<Events> events_;
};

// Throws BadRequest unless `text` is a host with an optional port.
void check_authority(std::string_view text);

// "Not Found" for 404; empty if the status has no registered name.
std::string_view reason_phrase(unsigned status);

}  // namespace insula
