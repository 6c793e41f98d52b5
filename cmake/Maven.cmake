# The jars that the daemon finds at ../lib/insula, seen from the program:
#   api/         the Jakarta APIs
#   services/    Jasper and Tyrus, which apps can see too
#   client/      the transport of WebSocket clients, which an app loads as its own
#   pool/        HikariCP, which apps cannot see
#   migration/   the converter for javax apps, a program of its own
#   legacy.jar   what runs that converter, and what converted apps get on their class path
#   *.jar        our own Java halves

set(INSULA_JAR_FOLDER ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/insula)
set(fetched ${CMAKE_BINARY_DIR}/maven)
set(INSULA_EXAMPLE_JARS ${fetched}/commonmark.jar)
set(INSULA_MAIL_JAR ${fetched}/jakarta.mail.jar)

# Has those artifacts of pom.xml copied to <folder>, and sets <variable> to the copies.
macro(ship_jars variable folder)
  set(names ${ARGN})
  list(TRANSFORM names REPLACE ".+" "${fetched}/\\0.jar" OUTPUT_VARIABLE originals)
  list(TRANSFORM names REPLACE ".+" "${INSULA_JAR_FOLDER}/${folder}/\\0.jar" OUTPUT_VARIABLE ${variable})
  list(APPEND shipped ${${variable}})
  list(APPEND shipping
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${INSULA_JAR_FOLDER}/${folder}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${INSULA_JAR_FOLDER}/${folder}
    COMMAND ${CMAKE_COMMAND} -E copy ${originals} ${INSULA_JAR_FOLDER}/${folder})
endmacro()

ship_jars(INSULA_API_JARS api tomcat-servlet-api tomcat-annotations-api tomcat-el-api tomcat-jsp-api
  tomcat-websocket-api tomcat-websocket-client-api)
ship_jars(INSULA_SERVICE_JARS services tomcat-jasper tomcat-jasper-el tomcat-api tomcat-juli tomcat-util
  tomcat-util-scan ecj tyrus-core tyrus-spi tyrus-client)
ship_jars(INSULA_CLIENT_JARS client tyrus-container-jdk-client)
ship_jars(INSULA_POOL_JARS pool HikariCP slf4j-api slf4j-jdk14)
ship_jars(INSULA_MIGRATION_JARS migration jakartaee-migration bcel commons-codec commons-compress commons-io
  commons-lang3)

set(amend ${PROJECT_SOURCE_DIR}/server/amend/Amend.java)
find_program(MAVEN mvn REQUIRED)
add_custom_command(OUTPUT ${shipped} ${INSULA_EXAMPLE_JARS} ${INSULA_MAIL_JAR}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${fetched}
  COMMAND ${CMAKE_COMMAND} -E env JAVA_HOME=${INSULA_JAVA_HOME}
          ${MAVEN} --batch-mode --quiet --strict-checksums --file ${PROJECT_SOURCE_DIR}/pom.xml
          dependency:copy-dependencies -DoutputDirectory=${fetched}
  COMMAND ${INSULA_JAVA_HOME}/bin/java -cp ${fetched}/bcel.jar:${fetched}/commons-lang3.jar:${fetched}/commons-io.jar
          ${amend} ${fetched}
  ${shipping}
  COMMAND ${CMAKE_COMMAND} -E touch_nocreate ${INSULA_EXAMPLE_JARS} ${INSULA_MAIL_JAR}
  DEPENDS ${PROJECT_SOURCE_DIR}/pom.xml ${amend}
  COMMENT "Fetching the libraries of pom.xml"
  VERBATIM)
add_custom_target(insula_api_jars DEPENDS ${shipped})

# insula_jar(<name> <folder> [USES <name of another>...] [LIBRARIES <jar>...])
#
# Compiles the Java under <folder> against the API jars into <name>.jar, as the target insula_<name>_jar. The jar's
# other files are those under <folder> that are not Java.
function(insula_jar name folder)
  cmake_parse_arguments(arg "" "" "USES;LIBRARIES" ${ARGN})
  file(REAL_PATH ${folder} folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*)
  set(sources ${files})
  list(FILTER sources INCLUDE REGEX "\\.java$")
  file(GLOB_RECURSE resources RELATIVE ${folder} ${folder}/*)
  list(FILTER resources EXCLUDE REGEX "\\.java$")
  list(TRANSFORM resources PREPEND "-C;${folder};")
  list(TRANSFORM arg_USES REPLACE ".+" "${INSULA_JAR_FOLDER}/\\0.jar" OUTPUT_VARIABLE used_jars)
  list(TRANSFORM arg_USES REPLACE ".+" "insula_\\0_jar" OUTPUT_VARIABLE used_targets)
  string(JOIN ":" class_path ${INSULA_API_JARS} ${arg_LIBRARIES} ${used_jars})
  set(classes ${CMAKE_CURRENT_BINARY_DIR}/${name}_classes)
  set(jar ${INSULA_JAR_FOLDER}/${name}.jar)

  # Inline concatenation keeps the method-handle machinery off the start path, and a stored jar needs no inflating.
  # A library's manifest may name its neighbours with their versions, which our copies have lost.
  add_custom_command(OUTPUT ${jar}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
    COMMAND ${Java_JAVAC_EXECUTABLE} ${CMAKE_JAVA_COMPILE_FLAGS} -XDstringConcat=inline -proc:none -Xlint:-path
            -cp ${class_path} -d ${classes} ${sources}
    COMMAND ${Java_JAR_EXECUTABLE} --create --no-compress --no-manifest --file ${jar} -C ${classes} . ${resources}
    DEPENDS ${files} insula_api_jars ${INSULA_API_JARS} ${used_targets} ${used_jars}
    COMMENT "Building ${name}.jar"
    VERBATIM)
  add_custom_target(insula_${name}_jar ALL DEPENDS ${jar})
endfunction()
