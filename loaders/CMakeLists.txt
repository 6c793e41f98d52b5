insula_library(. USES insula_vm_api)
target_link_libraries(insula_loaders PRIVATE Boost::headers fmt::fmt libzip::zip)

insula_jar(loaders java)
add_dependencies(insula_loaders insula_loaders_jar)
