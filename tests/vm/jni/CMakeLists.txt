# The native half of the Java test programs NativeInterface and Diagnostics.
add_library(jni_test SHARED jni_test.cpp)
set_target_properties(jni_test PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
target_link_libraries(jni_test PRIVATE jni_headers Threads::Threads)
