insula_jar(engine java)
add_dependencies(insula_server insula_engine_jar)
