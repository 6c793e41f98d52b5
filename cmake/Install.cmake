# The program finds the VM relative to itself, and the VM's folder holds the rest, so any prefix will do. libjvm.so stays
# out of lib/ itself, where another Java could find it.

set(private_folder lib/insula)
set_target_properties(insula PROPERTIES INSTALL_RPATH "$ORIGIN/../${private_folder}")
install(TARGETS insula jvm RUNTIME DESTINATION bin LIBRARY DESTINATION ${private_folder})
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/insula DESTINATION ${private_folder})
install(FILES config/insula.yaml ${CMAKE_BINARY_DIR}/examples/hello.war DESTINATION share/insula)
install(DIRECTORY packaging/prometheus packaging/grafana packaging/kubernetes DESTINATION share/insula)
install(DIRECTORY docs DESTINATION share/doc/insula)
install(FILES README.md DESTINATION share/doc/insula)
