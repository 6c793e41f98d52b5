insula_library(. USES insula_deploy Threads::Threads)
target_link_libraries(insula_server PRIVATE Boost::json Boost::url OpenSSL::Crypto spdlog::spdlog)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/servlet/CMakeLists.txt)
  add_subdirectory(servlet)
endif()
