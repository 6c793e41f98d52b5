find_package(CLI11 REQUIRED)
# Only the core: the CMake package would also ask for the web server and the HTTP client of the other parts.
find_library(PROMETHEUS_CORE_LIBRARY prometheus-cpp-core REQUIRED)

insula_library(. USES insula_deploy Threads::Threads ${PROMETHEUS_CORE_LIBRARY})
target_link_libraries(insula_server PRIVATE Boost::json Boost::url CLI11::CLI11 OpenSSL::Crypto spdlog::spdlog)
target_compile_definitions(insula_server PRIVATE INSULA_VERSION="${PROJECT_VERSION}" BOOST_ASIO_NO_TS_EXECUTORS)

add_subdirectory(services)
add_subdirectory(servlet)

add_executable(insula main.cpp)
target_link_libraries(insula PRIVATE insula_server jvm)
