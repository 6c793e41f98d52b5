# programs/ holds self-checking programs like those of ../java, with the flags that they need to reach compiled code.
# random/ generates programs and compares the tiers on them.
insula_test(jit unit USES insula_jit)

set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(export_asm --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED)

file(GLOB programs CONFIGURE_DEPENDS programs/*.java)
file(GLOB others CONFIGURE_DEPENDS random/*.java ../java/support/*.java)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${programs})
compile_java_tests(vm_jit_classes ${programs} ${others})
add_dependencies(vm_debug_checks vm_jit_classes)

foreach(source IN LISTS programs)
  add_java_test(${source} jit)
endforeach()
set_tests_properties(java.jit.Recompilation PROPERTIES FAIL_REGULAR_EXPRESSION "settled {[^}]*s optimized ")

add_test(NAME jit.SubroutinesStayInterpreted
  COMMAND ${INSULA_JAVA_HOME}/bin/java -XXaltjvm=$<TARGET_FILE_DIR:jvm> -XX:BaselineThreshold=1 -XX:+PrintCompilation
          ${export_asm} -cp ${classes}/../../java/classes Check RareBytecode)
set_tests_properties(jit.SubroutinesStayInterpreted PROPERTIES
  LABELS jit PASS_REGULAR_EXPRESSION "not baseline [^\n]*: it has subroutines.*RareBytecode: all")

# A debug build poisons what the collector vacates, so there a reference that a frame's map leaves out is found at once.
set(seeds 0 300)
set(label jit)
if(CMAKE_BUILD_TYPE STREQUAL Debug)
  set(seeds 300 100)
  set(label gc-stress)
endif()
add_test(NAME jit.RandomPrograms
  COMMAND ${INSULA_JAVA_HOME}/bin/java ${export_asm} -cp ${classes} RandomPrograms $<TARGET_FILE_DIR:jvm> ${seeds})
set_tests_properties(jit.RandomPrograms PROPERTIES LABELS ${label} TIMEOUT 600)
