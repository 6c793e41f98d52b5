# unit/ runs single passes on graphs written as text. programs/ holds self-checking programs like those of ../java, with
# flags that have their methods optimized after a few hundred calls.
insula_test(opt unit USES insula_jit)

set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(export_asm --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED)

file(GLOB programs CONFIGURE_DEPENDS programs/*.java)
file(GLOB others CONFIGURE_DEPENDS support/*.java ../java/support/*.java)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${programs})
compile_java_tests(vm_opt_classes ${programs} ${others})

foreach(source IN LISTS programs)
  add_java_test(${source} opt -Xbatch -XX:BaselineThreshold=2 -XX:CompileThreshold=200)
endforeach()
add_java_test(${CMAKE_CURRENT_SOURCE_DIR}/programs/EscapeAnalysis.java opt-without-escape-analysis
  -Xbatch -XX:BaselineThreshold=2 -XX:CompileThreshold=200 -XX:-DoEscapeAnalysis -Dallocates=true)
