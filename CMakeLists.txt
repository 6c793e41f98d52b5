cmake_minimum_required(VERSION 3.25)
project(insula VERSION 0.1.0 LANGUAGES CXX)

include(cmake/Toolchain.cmake)
include(cmake/Jdk.cmake)
include(cmake/Targets.cmake)

add_subdirectory(vm)

option(INSULA_TESTS "Build the test suites" ON)
if(INSULA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
