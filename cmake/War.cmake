# insula_war(<name> <folder> [<library jar>...])
#
# Packs <folder>/src, <folder>/web and the libraries as <name>.war, as the target <name>_war.
function(insula_war name folder)
  file(REAL_PATH ${folder} folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/src/*.java)
  file(GLOB_RECURSE web_files CONFIGURE_DEPENDS ${folder}/web/*)
  string(JOIN ":" class_path ${INSULA_API_JARS} ${ARGN})
  set(staged ${CMAKE_CURRENT_BINARY_DIR}/${name}_staged)
  set(war ${CMAKE_CURRENT_BINARY_DIR}/${name}.war)
  set(copy_libraries "")
  if(ARGN)
    set(copy_libraries COMMAND ${CMAKE_COMMAND} -E make_directory ${staged}/WEB-INF/lib
                       COMMAND ${CMAKE_COMMAND} -E copy ${ARGN} ${staged}/WEB-INF/lib)
  endif()

  add_custom_command(OUTPUT ${war}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${staged}
    COMMAND ${Java_JAVAC_EXECUTABLE} ${CMAKE_JAVA_COMPILE_FLAGS} -proc:none
            -cp ${class_path} -d ${staged}/WEB-INF/classes ${sources}
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${folder}/web ${staged}
    ${copy_libraries}
    COMMAND ${Java_JAR_EXECUTABLE} --create --file ${war} -C ${staged} .
    DEPENDS ${sources} ${web_files} insula_api_jars ${INSULA_API_JARS}
    COMMENT "Building ${name}.war"
    VERBATIM)
  add_custom_target(${name}_war ALL DEPENDS ${war})
endfunction()
