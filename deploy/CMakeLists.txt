insula_library(. USES insula_config insula_vm_api insula_loaders)
target_link_libraries(insula_deploy PRIVATE insula_classfile libzip::zip OpenSSL::Crypto pugixml::pugixml spdlog::spdlog
  EXPAT::EXPAT Boost::url)
