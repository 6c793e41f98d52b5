find_package(yaml-cpp REQUIRED)

insula_library(. USES fmt::fmt)
target_link_libraries(insula_config PRIVATE yaml-cpp crypt)
