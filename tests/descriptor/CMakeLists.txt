insula_war(descriptor_scanned app)
insula_test(descriptor . USES insula_deploy libzip::zip)
add_dependencies(descriptor_tests descriptor_scanned_war)
target_include_directories(descriptor_tests PRIVATE ../deploy)
target_compile_definitions(descriptor_tests PRIVATE
  SCANNED_WAR="${CMAKE_CURRENT_BINARY_DIR}/descriptor_scanned.war" API_FOLDER="${INSULA_JAR_FOLDER}/api")
