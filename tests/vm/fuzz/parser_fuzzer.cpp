// The input is a class file. What the parser accepts goes on to the verifier and the reference maps.
#include "../classfile/exercise.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace insula::vm;
  test::parse_and_read_attributes({data, data + size}, Trust::trusted);
  if (const auto image = test::parse_and_read_attributes({data, data + size}, Trust::untrusted)) {
    test::verify_and_map(*image);
  }
  return 0;
}
