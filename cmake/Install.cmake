# The installed tree has the shape of the build folder, since the program finds the VM and its jars relative to itself.

set_target_properties(insula PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS insula jvm RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/insula DESTINATION lib)
install(FILES config/insula.yaml DESTINATION share/insula)
