# Self-checking Java programs, run on our VM by the JDK's launcher. Each file in programs/ is one test for each mode.
# A program may open with these comments:
#   // flags: -Xmx32m    launcher flags
#   // stress: 29        its -XX:CollectEvery in a Debug build

# A mode is a name and the flags that select it. To add one, list it here and set flags_<name>.
set(modes default interpreter baseline jit-stress)
set(flags_default "")
set(flags_interpreter -Xint)
set(flags_baseline -XX:TieredStopAtLevel=1 -XX:BaselineThreshold=1)
set(flags_jit-stress -XX:+StressCompilers)

set(default_stress 13)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(export_asm --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED)

file(GLOB programs CONFIGURE_DEPENDS programs/*.java)
file(GLOB support CONFIGURE_DEPENDS support/*.java)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${programs})

# compile_java_tests(<target> <source>...): into ${classes}.
function(compile_java_tests target)
  add_custom_command(OUTPUT ${classes}/Check.class
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
    COMMAND ${Java_JAVAC_EXECUTABLE} ${CMAKE_JAVA_COMPILE_FLAGS} -parameters ${export_asm} -XDignore.symbol.file
            -d ${classes} ${ARGN}
    DEPENDS ${ARGN}
    COMMENT "Compiling ${target}")
  add_custom_target(${target} ALL DEPENDS ${classes}/Check.class)
endfunction()

compile_java_tests(vm_java_classes ${programs} ${support})

add_custom_target(vm_debug_checks DEPENDS jvm vm_java_classes jni_test)

# The words after "// <key>:" in a program, as a list.
function(read_header source key result)
  file(STRINGS ${source} line REGEX "^// ${key}: ")
  string(REPLACE "// ${key}: " "" line "${line}")
  separate_arguments(words UNIX_COMMAND "${line}")
  set(${result} ${words} PARENT_SCOPE)
endfunction()

# add_java_test(<source> <mode> [<flag>...]): the mode is also the test's label.
function(add_java_test source mode)
  cmake_path(GET source STEM program)
  read_header(${source} flags own_flags)
  add_test(NAME java.${mode}.${program}
    COMMAND ${INSULA_JAVA_HOME}/bin/java -XXaltjvm=$<TARGET_FILE_DIR:jvm> ${ARGN} ${own_flags} ${export_asm}
            -Djava.library.path=${CMAKE_BINARY_DIR}/tests -cp ${classes} Check ${program})
  set_tests_properties(java.${mode}.${program} PROPERTIES
    LABELS ${mode} TIMEOUT 300 PASS_REGULAR_EXPRESSION "${program}: all [1-9][0-9]* cases passed")
endfunction()

foreach(source IN LISTS programs)
  foreach(mode IN LISTS modes)
    add_java_test(${source} ${mode} ${flags_${mode}})
  endforeach()
  if(CMAKE_BUILD_TYPE STREQUAL Debug)
    read_header(${source} stress every)
    if(NOT every)
      set(every ${default_stress})
    endif()
    add_java_test(${source} gc-stress -XX:CollectEvery=${every})
  endif()
endforeach()

# The modes above have the default collector. The programs that are about memory also run under the others.
foreach(program Generations References OutOfMemory ClassUnloading CrowdedAllocation ManagementBeans)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/programs/${program}.java)
  add_java_test(${source} serial -XX:+UseSerialGC)
  add_java_test(${source} parallel -XX:+UseParallelGC)
  add_java_test(${source} cms -XX:+UseConcMarkSweepGC)
endforeach()
foreach(program Generations References ClassUnloading ManagementBeans)
  add_java_test(${CMAKE_CURRENT_SOURCE_DIR}/programs/${program}.java concurrent-marking
    -XX:+ExplicitGCInvokesConcurrent -XX:+VerifyHeap)
endforeach()
