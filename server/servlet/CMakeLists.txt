insula_jar(engine java)
add_dependencies(insula_server insula_engine_jar)

find_library(HIREDIS_LIBRARY hiredis REQUIRED)
target_link_libraries(insula_server PRIVATE ${HIREDIS_LIBRARY})
