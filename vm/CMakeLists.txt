add_library(insula_vm_api INTERFACE)
target_include_directories(insula_vm_api INTERFACE include)
target_link_libraries(insula_vm_api INTERFACE jni_headers)

find_package(fmt REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
find_library(FFI_LIBRARY ffi REQUIRED)

# The heap is untyped memory, Java's integers wrap, and its floating point has no fused operations.
add_library(insula_vm_settings INTERFACE)
target_compile_options(insula_vm_settings INTERFACE -fno-strict-aliasing -fwrapv -ffp-contract=off -fno-math-errno
  -Wno-invalid-offsetof)

# ccache passes over whatever uses a precompiled header unless it is told this.
if(CCACHE)
  list(INSERT CMAKE_CXX_COMPILER_LAUNCHER 3 CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_DEPEND=1)
endif()

# One library for each subject, from low to high.
insula_library(support USES insula_vm_settings fmt::fmt Threads::Threads)
insula_library(classfile USES insula_support)
insula_library(model USES insula_classfile insula_vm_api OpenSSL::Crypto)
insula_library(heap USES insula_model)
insula_library(runtime USES insula_heap)
insula_library(interpreter USES insula_runtime)
insula_library(jit USES insula_interpreter)
insula_library(jni USES insula_runtime ${FFI_LIBRARY})
insula_library(jdk USES insula_jit insula_jni ${CMAKE_DL_LIBS})
insula_library(tenancy USES insula_jdk)

target_compile_definitions(insula_jdk PRIVATE
  INSULA_VERSION="${PROJECT_VERSION}" INSULA_BUILT_WITH_JAVA_HOME="${INSULA_JAVA_HOME}")

# The exported functions are in the top two libraries, where nothing refers to them.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/jdk/exports/libjvm.map)
add_library(jvm SHARED $<TARGET_OBJECTS:insula_jdk> $<TARGET_OBJECTS:insula_tenancy>)
target_link_libraries(jvm PUBLIC insula_vm_api PRIVATE insula_tenancy)
target_link_options(jvm PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
set_target_properties(jvm PROPERTIES LINK_DEPENDS ${exports})

# The standard headers are most of what each file takes to compile. The linter reads unity files, and none of this.
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(insula_support PRIVATE
    <algorithm> <array> <atomic> <bit> <chrono> <cmath> <condition_variable> <cstring> <deque> <filesystem> <functional>
    <map> <memory> <mutex> <optional> <ranges> <span> <string> <unordered_map> <unordered_set> <variant> <vector>
    <fmt/core.h>)
  get_directory_property(libraries BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM libraries insula_support insula_vm_api insula_vm_settings jvm)
  foreach(library IN LISTS libraries)
    target_precompile_headers(${library} REUSE_FROM insula_support)
  endforeach()
endif()
