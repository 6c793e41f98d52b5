insula_jar(legacy java LIBRARIES ${INSULA_MIGRATION_JARS})
add_dependencies(insula_server insula_legacy_jar)
