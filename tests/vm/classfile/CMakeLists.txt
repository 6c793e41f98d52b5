# Real class files, for the property tests.
set(samples ${CMAKE_CURRENT_BINARY_DIR}/samples)
add_custom_command(OUTPUT ${samples}.stamp
  COMMAND ${INSULA_JAVA_HOME}/bin/jimage extract --dir ${samples}
          --include "regex:/java.base/java/(util/regex|util/concurrent/locks|lang/annotation|math)/.*[.]class"
          ${INSULA_JAVA_HOME}/lib/modules
  COMMAND ${CMAKE_COMMAND} -E touch ${samples}.stamp
  VERBATIM)
add_custom_target(classfile_samples DEPENDS ${samples}.stamp)

insula_test(classfile . USES insula_classfile)
add_dependencies(classfile_tests classfile_samples)
target_compile_definitions(classfile_tests PRIVATE INSULA_SAMPLE_CLASSES="${samples}")
