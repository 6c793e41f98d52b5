# The jars that the daemon finds at ../lib/insula, seen from the program:
#   api/*.jar    the Jakarta APIs of pom.xml, which apps can see
#   *.jar        our own Java halves, which they cannot

set(INSULA_JAR_FOLDER ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/insula)
set(INSULA_API_JARS
  ${INSULA_JAR_FOLDER}/api/tomcat-servlet-api.jar
  ${INSULA_JAR_FOLDER}/api/tomcat-annotations-api.jar)
set(INSULA_EXAMPLE_JARS ${CMAKE_BINARY_DIR}/maven/commonmark.jar)

find_program(MAVEN mvn REQUIRED)
set(fetched ${CMAKE_BINARY_DIR}/maven)
list(TRANSFORM INSULA_API_JARS REPLACE ".*/" ${fetched}/ OUTPUT_VARIABLE fetched_api_jars)
add_custom_command(OUTPUT ${INSULA_API_JARS} ${INSULA_EXAMPLE_JARS}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${fetched} ${INSULA_JAR_FOLDER}/api
  COMMAND ${CMAKE_COMMAND} -E env JAVA_HOME=${INSULA_JAVA_HOME}
          ${MAVEN} --batch-mode --quiet --strict-checksums --file ${PROJECT_SOURCE_DIR}/pom.xml
          dependency:copy-dependencies -DoutputDirectory=${fetched}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${INSULA_JAR_FOLDER}/api
  COMMAND ${CMAKE_COMMAND} -E copy ${fetched_api_jars} ${INSULA_JAR_FOLDER}/api
  COMMAND ${CMAKE_COMMAND} -E touch_nocreate ${INSULA_EXAMPLE_JARS}
  DEPENDS ${PROJECT_SOURCE_DIR}/pom.xml
  COMMENT "Fetching the libraries of pom.xml"
  VERBATIM)
add_custom_target(insula_api_jars DEPENDS ${INSULA_API_JARS})

# insula_jar(<name> <folder>)
#
# Compiles the Java under <folder> against the API jars into <name>.jar, as the target insula_<name>_jar. The jar's
# other files are those under <folder> that are not Java.
function(insula_jar name folder)
  file(REAL_PATH ${folder} folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*)
  set(sources ${files})
  list(FILTER sources INCLUDE REGEX "\\.java$")
  file(GLOB_RECURSE resources RELATIVE ${folder} ${folder}/*)
  list(FILTER resources EXCLUDE REGEX "\\.java$")
  list(TRANSFORM resources PREPEND "-C;${folder};")
  list(JOIN INSULA_API_JARS ":" class_path)
  set(classes ${CMAKE_CURRENT_BINARY_DIR}/${name}_classes)
  set(jar ${INSULA_JAR_FOLDER}/${name}.jar)

  # Inline concatenation keeps the method-handle machinery off the start path, and a stored jar needs no inflating.
  add_custom_command(OUTPUT ${jar}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
    COMMAND ${Java_JAVAC_EXECUTABLE} ${CMAKE_JAVA_COMPILE_FLAGS} -XDstringConcat=inline -proc:none
            -cp ${class_path} -d ${classes} ${sources}
    COMMAND ${Java_JAR_EXECUTABLE} --create --no-compress --no-manifest --file ${jar} -C ${classes} . ${resources}
    DEPENDS ${files} insula_api_jars ${INSULA_API_JARS}
    COMMENT "Building ${name}.jar"
    VERBATIM)
  add_custom_target(insula_${name}_jar ALL DEPENDS ${jar})
endfunction()
