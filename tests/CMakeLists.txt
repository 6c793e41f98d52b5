find_package(GTest REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

# Registers each test_<name>.py of the current folder, which drives real daemons through e2e/harness.py, as
# <prefix>.<name>.
function(insula_daemon_tests prefix)
  file(GLOB modules CONFIGURE_DEPENDS test_*.py)
  foreach(module IN LISTS modules)
    cmake_path(GET module STEM name)
    string(REGEX REPLACE "^test_" "${prefix}." test ${name})
    add_test(NAME ${test} COMMAND Python3::Interpreter -B -m unittest --verbose ${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${test} PROPERTIES LABELS e2e TIMEOUT 600
      ENVIRONMENT "INSULA_BUILD=${CMAKE_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/e2e")
  endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
