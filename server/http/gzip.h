// The gzip content coding of responses (RFC 9110 section 8.4).
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "config/settings.h"
#include "server/http/gzip_cache.h"

struct z_stream_s;

namespace insula {

// Whether a response would be compressed for a client that accepts it. The rest is as for Exchange::respond().
bool is_compressible(const GzipSettings& settings, unsigned status, std::string_view fields,
                     std::optional<std::uint64_t> length);
bool accepts_gzip(std::string_view request_fields);
// Whether the same body is likely to be sent again, as a file's is.
bool has_validator(std::string_view fields);
// The fields of a compressible response, as it is sent with or without compression.
std::string fields_for_coding(std::string_view fields, bool is_compressed);

// One body. Bytes past the declared length, or after the last ones, are dropped.
class GzipStream {
 public:
  // With a `cache`, a body that is given in one piece is compressed only once.
  GzipStream(std::optional<std::uint64_t> declared_length, GzipCache* cache);
  ~GzipStream();

  // The client can decode all that was given so far. The result lasts until the next call.
  std::string_view compress(std::string_view bytes, bool is_last);
  // Whether the body has not reached its declared length.
  bool is_short() const { return remaining_ > 0U; }

 private:
  void deflate_to_output(std::string_view bytes);

  GzipCache* const cache_;
  GzipCache::Compressed cached_;
  std::unique_ptr<z_stream_s> stream_;  // made on first use
  std::optional<std::uint64_t> remaining_;
  std::string output_;
  bool is_finished_ = false;
};

}  // namespace insula
