#include "server/http/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>

#include "server/http/fields.h"

namespace insula {
namespace {

constexpr int gzip_level = 4;  // most of the gain of the default, 6, at about half its time
constexpr int gzip_window = 16 + MAX_WBITS;
constexpr int gzip_memory_level = 7;

std::string_view without_parameters(std::string_view value) { return trimmed(value.substr(0, value.find(';'))); }

bool lists(std::string_view fields, std::string_view name, std::string_view wanted) {
  return std::ranges::any_of(list_field(fields, name), [&](auto item) { return equals_in_any_case(item, wanted); });
}

}  // namespace

bool is_compressible(const GzipSettings& settings, unsigned status, std::string_view fields,
                     std::optional<std::uint64_t> length) {
  if (!settings.enabled || status < 200 || status == 204 || status == 206 || status == 304) return false;
  if (length && *length < settings.min_size.count) return false;
  const std::string_view type = without_parameters(find_field(fields, "Content-Type").value_or(""));
  return std::ranges::any_of(settings.types, [&](const std::string& each) { return equals_in_any_case(each, type); }) &&
         !find_field(fields, "Content-Encoding") && !lists(fields, "Cache-Control", "no-transform");
}

bool accepts_gzip(std::string_view request_fields) {
  return std::ranges::any_of(list_field(request_fields, "Accept-Encoding"), [](std::string_view item) {
    const std::size_t weight = item.find('=');
    return equals_in_any_case(without_parameters(item), "gzip") &&
           (weight == std::string_view::npos || item.find_first_not_of("0. ", weight + 1) != std::string_view::npos);
  });
}

bool has_validator(std::string_view fields) {
  return find_field(fields, "ETag") || find_field(fields, "Last-Modified");
}

std::string fields_for_coding(std::string_view fields, bool is_compressed) {
  std::string coded{fields};
  if (is_compressed) {
    // A strong validator promises the same bytes (RFC 9110 section 8.8.1).
    const std::string_view tag = find_field(fields, "ETag").value_or("");
    if (tag.starts_with('"')) coded.insert(tag.data() - fields.data(), "W/");
    coded += "Content-Encoding: gzip\r\n";
  }
  if (!lists(fields, "Vary", "Accept-Encoding")) coded += "Vary: Accept-Encoding\r\n";
  return coded;
}

GzipStream::GzipStream(std::optional<std::uint64_t> declared_length, GzipCache* cache)
    : cache_{cache}, remaining_{declared_length} {}

GzipStream::~GzipStream() {
  if (stream_) deflateEnd(stream_.get());
}

std::string_view GzipStream::compress(std::string_view bytes, bool is_last) {
  output_.clear();
  if (remaining_) {
    bytes = bytes.substr(0, *remaining_);
    *remaining_ -= bytes.size();
  }
  if (is_finished_ || (bytes.empty() && !is_last)) return {};
  is_finished_ = remaining_ ? !is_short() : is_last;
  if (cache_ == nullptr || stream_ || !is_finished_ || bytes.size() > GzipCache::max_body.count) {
    deflate_to_output(bytes);
    return output_;
  }
  cached_ = cache_->get(bytes, [&] {
    deflate_to_output(bytes);
    return output_;
  });
  return *cached_;
}

void GzipStream::deflate_to_output(std::string_view bytes) {
  if (!stream_) {
    stream_ = std::make_unique<z_stream>();
    if (deflateInit2(stream_.get(), gzip_level, Z_DEFLATED, gzip_window, gzip_memory_level, Z_DEFAULT_STRATEGY) !=
        Z_OK) {
      throw std::bad_alloc{};
    }
  }
  stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream_->avail_in = bytes.size();
  std::array<char, 16 << 10> piece;
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(piece.data());
    stream_->avail_out = piece.size();
    deflate(stream_.get(), is_finished_ ? Z_FINISH : Z_SYNC_FLUSH);
    output_.append(piece.data(), piece.size() - stream_->avail_out);
  } while (stream_->avail_out == 0);
}

}  // namespace insula
