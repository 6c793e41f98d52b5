if(NOT TARGET insula)
  return()
endif()

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

insula_war(servlet_site app)

file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module STEM name)
  string(REGEX REPLACE "^test_" "servlet." test ${name})
  add_test(NAME ${test} COMMAND Python3::Interpreter -B -m unittest --verbose ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${test} PROPERTIES LABELS e2e TIMEOUT 600
    ENVIRONMENT "INSULA_BUILD=${CMAKE_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/e2e")
endforeach()
