file(GLOB sources CONFIGURE_DEPENDS *.java)
add_jar(mutations ${sources} ENTRY_POINT Comparison OUTPUT_DIR ${CMAKE_BINARY_DIR}/tests)
