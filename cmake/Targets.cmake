# insula_library(<folder> [USES <target>...])
#
# Builds every .cpp under <folder> as the static library insula_<name>, <name> being the folder's last component.
# Its headers are included as "<name>/file.h" through an include root that holds nothing else, so code can only
# include the folders that it USES.
function(insula_library folder)
  cmake_parse_arguments(arg "" "" "USES" ${ARGN})
  file(REAL_PATH ${folder} folder)
  cmake_path(GET folder FILENAME name)
  set(root ${CMAKE_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${folder} ${root}/${name} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(insula_${name} STATIC ${sources})
  target_include_directories(insula_${name} PUBLIC ${root})
  target_link_libraries(insula_${name} PUBLIC ${arg_USES})
endfunction()

# insula_test(<name> <folder> [USES <target>...])
#
# Builds every .cpp under <folder> as one GoogleTest program and registers its cases with CTest.
function(insula_test name folder)
  cmake_parse_arguments(arg "" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  target_compile_options(${name}_tests PRIVATE -O0)  # test bodies are long to optimize and short to run
  target_link_libraries(${name}_tests PRIVATE ${arg_USES} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST)
endfunction()
