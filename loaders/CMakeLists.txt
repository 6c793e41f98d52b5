insula_library(. USES jvm)
target_link_libraries(insula_loaders PRIVATE Boost::headers fmt::fmt libzip::zip)

insula_jar(loaders java)
add_dependencies(insula_loaders insula_loaders_jar)
