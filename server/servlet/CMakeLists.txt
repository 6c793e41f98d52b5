insula_jar(engine java USES loaders services LIBRARIES ${INSULA_SERVICE_JARS} ${INSULA_POOL_JARS} ${INSULA_MAIL_JAR})
add_dependencies(insula_server insula_engine_jar)

find_library(HIREDIS_LIBRARY hiredis REQUIRED)
target_link_libraries(insula_server PRIVATE ${HIREDIS_LIBRARY})
