// The input is the body of one method in a well-formed class, so that nearly every run reaches the verifier:
//
//   settings, frame size, count of handlers, size of the stack maps | 4 bytes for each handler | stack maps | code
#include "../classfile/class_builder.h"
#include "../classfile/exercise.h"

namespace insula::vm::test {
namespace {

// Has a constant of each kind at a small index.
ClassBuilder host_class() {
  ClassBuilder b;
  b.super_name = "q/Base";
  b.interfaces = {"p/I"};
  b.add_field(0, "own", "J");
  b.member(Tag::field, b.name, "own", "J");
  b.member(Tag::field, "q/Base", "table", "[[Lp/A;");
  b.member(Tag::method, "q/Base", "<init>", "()V");
  b.member(Tag::method, "java/lang/Object", "clone", "()Ljava/lang/Object;");
  b.member(Tag::interface_method, "p/I", "mix", "(Lp/A;D)[B");
  b.class_("[[I");
  b.class_("java/lang/Throwable");
  b.constant({Tag::string, b.utf8("own")});
  b.constant({Tag::float_, U32{0}});
  b.constant({Tag::double_, U32{0}, U32{0}});
  return b;
}

void verify_method_from(ByteSpan input) {
  constexpr std::size_t header_size = 4;
  if (input.size() <= header_size) return;
  const std::size_t maps_begin = header_size + 4 * (input[2] % 4);
  const std::size_t code_begin = maps_begin + input[3] % 64;
  if (code_begin >= input.size()) return;

  static const ClassBuilder host = host_class();
  ClassBuilder b = host;
  constexpr int versions[] = {48, 50, 50, 61};
  constexpr const char* descriptors[] = {"()V", "(I[Lp/A;Lq/Base;)V", "(J[I)Lp/A;", "(Lp/I;F)D"};
  b.major_version = versions[input[0] % 4];
  MethodSpec method{.name = (input[0] & 16) != 0 ? "<init>" : "f",
                    .descriptor = descriptors[input[0] / 4 % 4],
                    .flags = (input[0] & 32) != 0 ? AccessFlags::static_ : 0,
                    .max_stack = input[1] % 16,
                    .max_locals = 4 + input[1] / 16 * 6,
                    .code = {Bytes{input.begin() + code_begin, input.end()}}};
  for (std::size_t at = header_size; at < maps_begin; at += 4) {
    method.handlers.push_back({input[at], input[at + 1], input[at + 2], U16{input[at + 3]}});
  }
  method.code_attributes = {b.attribute("StackMapTable", {Bytes{&input[maps_begin], &input[code_begin]}})};
  b.add_method(method);
  if (const auto image = parse_and_read_attributes(b.build(), Trust::untrusted)) verify_and_map(*image);
}

}  // namespace
}  // namespace insula::vm::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  insula::vm::test::verify_method_from({data, size});
  return 0;
}
