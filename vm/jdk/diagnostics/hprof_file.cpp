#include "jdk/diagnostics/hprof_file.h"

#include <fcntl.h>

#include <chrono>
#include <system_error>

#include "runtime/fields.h"

namespace insula::vm {
namespace {

constexpr std::size_t hprof_segment_size = 1 * MiB;

}  // namespace

void HprofFile::Bytes::put_value(Kind kind, Slot value) {
  with_storage_type(kind, [&]<class T>(T) { put(value.as<std::conditional_t<std::is_same_v<T, Ref>, Object*, T>>()); });
}

HprofFile::HprofFile(const std::filesystem::path& path) : path_(path), file_(nullptr, std::fclose) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor >= 0) file_.reset(fdopen(descriptor, "w"));
  if (!file_) throw std::system_error{errno, std::generic_category(), "cannot create " + path_};
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch());
  write_bytes("JAVA PROFILE 1.0.2");
  write_bytes(Bytes{}.put('\0', value_size(Kind::reference), now.count()).data_);
}

std::uint64_t HprofFile::name(std::string_view text) {
  const auto [entry, is_new] = names_.try_emplace(std::string{text}, names_.size() + 1);
  if (is_new) {
    Bytes body;
    body.put(entry->second).data_ += text;
    write(Record::text, body);
  }
  return entry->second;
}

void HprofFile::write(Record record, const Bytes& body) {
  write_header(record, body.data_.size());
  write_bytes(body.data_);
}

HprofFile::Bytes& HprofFile::heap() {
  if (segment_.data_.size() >= hprof_segment_size) end_segment();
  return segment_;
}

void HprofFile::end_with_elements(Object* array, Kind kind, std::uint32_t count) {
  const std::size_t size = std::size_t{count} * value_size(kind);
  const bool is_streamed = size > hprof_segment_size;
  if (is_streamed) end_segment(size);
  for (std::size_t i = 0; i < count; ++i) {
    segment_.put_value(kind, load_value(array, Object::elements_offset + i * size_of(kind), kind));
    if (is_streamed && (i + 1 == count || segment_.data_.size() >= hprof_segment_size)) {
      write_bytes(segment_.data_);
      segment_.data_.clear();
    }
  }
}

void HprofFile::finish() {
  if (!segment_.data_.empty()) end_segment();
  write_header(Record::heap_end, 0);
  if (std::fclose(file_.release()) != 0)
    throw std::system_error{errno, std::generic_category(), "cannot write " + path_};
}

void HprofFile::write_header(Record record, std::size_t length) {
  constexpr std::uint32_t microseconds_since_start = 0;
  write_bytes(Bytes{}.put(record, microseconds_since_start, static_cast<std::uint32_t>(length)).data_);
}

void HprofFile::write_bytes(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
    throw std::system_error{errno, std::generic_category(), "cannot write " + path_};
  }
}

void HprofFile::end_segment(std::size_t bytes_to_follow) {
  write_header(Record::heap_segment, segment_.data_.size() + bytes_to_follow);
  write_bytes(segment_.data_);
  segment_.data_.clear();
}

}  // namespace insula::vm
