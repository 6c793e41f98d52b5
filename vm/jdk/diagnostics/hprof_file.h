// The binary HPROF 1.0.2 format: big-endian records, with the heap in segments of sub-records. An id is an address.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <unordered_map>

#include "model/slot.h"

namespace insula::vm {

class HprofFile {
 public:
  enum class Record : std::uint8_t {
    text = 0x01,
    load_class = 0x02,
    stack_frame = 0x04,
    stack_trace = 0x05,
    heap_segment = 0x1c,
    heap_end = 0x2c,
  };

  class Bytes {
   public:
    // Integers, enumerations and pointers, each at its own width.
    template <class... Values>
    Bytes& put(Values... values) {
      const auto append = [&]<class T>(T value) {
        const auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);  // NOLINT(bugprone-sizeof-expression)
        data_.append(bytes.rbegin(), bytes.rend());
      };
      (append(values), ...);
      return *this;
    }
    void put_value(Kind kind, Slot value);

   private:
    friend class HprofFile;
    std::string data_;
  };

  // Creates a file that only its owner may read, and never replaces one. All members throw std::system_error.
  explicit HprofFile(const std::filesystem::path& path);

  static std::uint8_t type_code(Kind kind) { return kind == Kind::reference ? 2 : 4 + static_cast<int>(kind); }
  static std::uint32_t value_size(Kind kind) { return kind == Kind::reference ? sizeof(Object*) : size_of(kind); }

  // The id of a name, which is written when it is first asked for.
  std::uint64_t name(std::string_view text);
  void write(Record record, const Bytes& body);

  // Where the next sub-record goes, whole.
  Bytes& heap();
  // Ends the sub-record with the array's first `count` elements, which need not fit in memory.
  void end_with_elements(Object* array, Kind kind, std::uint32_t count);

  void finish();

 private:
  void write_header(Record record, std::size_t length);
  void write_bytes(std::string_view bytes);
  void end_segment(std::size_t bytes_to_follow = 0);

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unordered_map<std::string, std::uint64_t> names_;
  Bytes segment_;
};

}  // namespace insula::vm
