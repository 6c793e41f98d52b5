add_library(insula_vm_api INTERFACE)
target_include_directories(insula_vm_api INTERFACE include)
target_link_libraries(insula_vm_api INTERFACE jni_headers)

find_package(fmt REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)

# The heap is untyped memory, Java's integers wrap, and its floating point has no fused operations.
add_library(insula_vm_settings INTERFACE)
target_compile_options(insula_vm_settings INTERFACE -fno-strict-aliasing -fwrapv -ffp-contract=off -fno-math-errno
  -Wno-invalid-offsetof)

# One library for each subject, from low to high.
insula_library(support USES insula_vm_settings fmt::fmt Threads::Threads)
insula_library(classfile USES insula_support)
insula_library(model USES insula_classfile insula_vm_api OpenSSL::Crypto)
insula_library(heap USES insula_model)
