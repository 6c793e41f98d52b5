# The OpenJDK 17 whose class library the VM boots, and whose tools compile our Java.

find_path(INSULA_JAVA_HOME lib/modules
  PATHS $ENV{INSULA_JAVA_HOME} /usr/lib/jvm/java-17-openjdk-amd64 /usr/lib/jvm/java-17-openjdk /usr/lib/jvm/java-17
  NO_DEFAULT_PATH DOC "An OpenJDK 17 installation")
if(NOT INSULA_JAVA_HOME)
  message(FATAL_ERROR "No OpenJDK 17 found. Install one, or name its folder in INSULA_JAVA_HOME.")
endif()

set(JAVA_HOME ${INSULA_JAVA_HOME})
find_package(Java 17 REQUIRED COMPONENTS Development)
include(UseJava)
set(CMAKE_JAVA_COMPILE_FLAGS -Xlint:all -Werror -g -encoding UTF-8)

add_library(jni_headers INTERFACE)
target_include_directories(jni_headers SYSTEM INTERFACE ${INSULA_JAVA_HOME}/include ${INSULA_JAVA_HOME}/include/linux)
