find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

insula_war(e2e_probe app)

file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module STEM name)
  string(REGEX REPLACE "^test_" "e2e." test ${name})
  add_test(NAME ${test} COMMAND Python3::Interpreter -B -m unittest --verbose ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${test} PROPERTIES LABELS e2e TIMEOUT 600 ENVIRONMENT INSULA_BUILD=${CMAKE_BINARY_DIR})
endforeach()
