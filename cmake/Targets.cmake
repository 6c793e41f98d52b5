# insula_batches(<variable> <folder> <name>)
#
# Lists sources that together hold every .cpp under <folder> but main.cpp. Headers are most of what a file takes to
# compile, so about eight files of one folder are compiled as one; a file's hash picks its batch, so that a new file
# seldom moves the others. The batches name no absolute path, which lets ccache share them between checkouts.
function(insula_batches variable folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(CMAKE_UNITY_BUILD)
    set(${variable} ${sources} PARENT_SCOPE)
    return()
  endif()

  set(home ${CMAKE_BINARY_DIR}/batches)
  set(batches)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH parent)
    file(GLOB siblings ${parent}/*.cpp)
    list(LENGTH siblings count)
    cmake_path(GET source FILENAME file)
    string(MD5 hash ${file})
    string(SUBSTRING ${hash} 0 6 hash)
    math(EXPR part "0x${hash} % ((${count} + 7) / 8)")
    file(RELATIVE_PATH place ${folder} ${parent})
    string(MAKE_C_IDENTIFIER "${name}_${place}_${part}" batch)
    file(RELATIVE_PATH included ${home} ${source})
    string(APPEND text_of_${batch} "#include \"${included}\"\n")
    list(APPEND batches ${batch})
  endforeach()

  list(REMOVE_DUPLICATES batches)
  foreach(batch IN LISTS batches)
    file(CONFIGURE OUTPUT ${home}/${batch}.cpp CONTENT "${text_of_${batch}}")
  endforeach()
  list(TRANSFORM batches REPLACE ".+" "${home}/\\0.cpp")
  set(${variable} ${batches} PARENT_SCOPE)
endfunction()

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

  insula_batches(sources ${folder} ${name})
  add_library(insula_${name} STATIC ${sources})
  target_include_directories(insula_${name} PUBLIC ${root})
  target_link_libraries(insula_${name} PUBLIC ${arg_USES})
endfunction()

# insula_test(<name> <folder> [USES <target>...])
#
# Builds every .cpp under <folder> as one GoogleTest program, which the target unit_tests includes, and registers its
# cases with CTest under the label "unit".
add_custom_target(unit_tests)
function(insula_test name folder)
  cmake_parse_arguments(arg "" "" "USES" ${ARGN})
  file(REAL_PATH ${folder} folder)
  insula_batches(sources ${folder} ${name}_tests)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  target_compile_options(${name}_tests PRIVATE -O0)  # test bodies are long to optimize and short to run
  target_link_libraries(${name}_tests PRIVATE ${arg_USES} GTest::gmock GTest::gtest_main)
  add_dependencies(unit_tests ${name}_tests)
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120
    PROPERTIES LABELS unit)
endfunction()
