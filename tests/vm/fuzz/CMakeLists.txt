# The fuzzers need Clang, and ./run builds them. Compiling them here as well keeps them in step with the code.
foreach(fuzzer parser_fuzzer verifier_fuzzer)
  add_library(${fuzzer} OBJECT ${fuzzer}.cpp)
  target_compile_options(${fuzzer} PRIVATE -O0)
  target_link_libraries(${fuzzer} PRIVATE insula_classfile)
endforeach()
