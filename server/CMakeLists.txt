find_package(CLI11 REQUIRED)
# Only the core: the CMake package would also ask for the web server and the HTTP client of the other parts.
find_library(PROMETHEUS_CORE_LIBRARY prometheus-cpp-core REQUIRED)

insula_library(. USES insula_deploy Threads::Threads ${PROMETHEUS_CORE_LIBRARY})
target_link_libraries(insula_server PRIVATE Boost::json Boost::url CLI11::CLI11 OpenSSL::SSL ZLIB::ZLIB spdlog::spdlog)
target_compile_definitions(insula_server PRIVATE INSULA_VERSION="${PROJECT_VERSION}" BOOST_ASIO_NO_TS_EXECUTORS)

add_subdirectory(legacy)
add_subdirectory(services)
add_subdirectory(servlet)

add_executable(insula main.cpp)
target_link_libraries(insula PRIVATE insula_server jvm)

# What the admin port serves from lib/insula/admin.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED DOC "Chart.js 3, for the dashboard")
file(GLOB admin_files CONFIGURE_DEPENDS dashboard/*)
foreach(file IN LISTS admin_files CHART_JS ITEMS admin/openapi.yaml)
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${INSULA_JAR_FOLDER}/admin/${name} COPYONLY)
endforeach()
