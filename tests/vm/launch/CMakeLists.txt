# Starting the VM: what it says to good and bad flags, and without a JDK.

# add_launch_test(<name> <what the output must match> <launcher argument>...)
function(add_launch_test name expected)
  add_test(NAME launch.${name} COMMAND ${INSULA_JAVA_HOME}/bin/java -XXaltjvm=$<TARGET_FILE_DIR:jvm> ${ARGN})
  set_tests_properties(launch.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}" TIMEOUT 60)
endfunction()

add_launch_test(NamesItself "Insula 64-Bit VM" -version)
add_launch_test(TakesSizesInEitherCase "Max. Heap Size: 48.00M" -Xmx48M -Xms4096k -XshowSettings:vm -version)
add_launch_test(TakesProperties "greeting = a=b" -Dgreeting=first -Dgreeting=a=b -XshowSettings:properties -version)
add_launch_test(TakesToolOptions "greeting = good day" -XshowSettings:properties -version)
set_tests_properties(launch.TakesToolOptions PROPERTIES ENVIRONMENT "JAVA_TOOL_OPTIONS=-Xmx32m  -Dgreeting='good day'")
add_launch_test(PrefersAHeapSizeToAShare "Max. Heap Size: 48.00M" -Xmx48m -XX:MaxRAMPercentage=75.0 -XshowSettings:vm -version)

add_launch_test(RefusesAnUnknownFlag "-XX:\\+Warp: no such VM flag" -XX:+Warp -version)
add_launch_test(IgnoresOneOnRequest "Insula 64-Bit VM" -XX:+Warp -XX:+IgnoreUnrecognizedVMOptions -version)
add_launch_test(RefusesABadSize "-Xmx1q: expected a size" -Xmx1q -version)
add_launch_test(RefusesASizeThatOverflows "expected a size" -Xmx99999999999999t -version)
add_launch_test(RefusesANumberOutOfRange "expected a number from 0 to 15" -XX:MaxTenuringThreshold=16 -version)
add_launch_test(RefusesABadShare "expected a percentage" -XX:MaxRAMPercentage=75% -version)
add_launch_test(RefusesTwoCollectors "UseG1GC contradicts -XX:.UseSerialGC" -XX:+UseG1GC -XX:+UseSerialGC -version)
add_launch_test(RefusesAYoungGenerationAsLargeAsTheHeap "-Xmn. must be smaller" -Xmx64m -Xmn64m -version)
add_launch_test(RefusesAgents "-javaagent:a.jar: agents" -javaagent:a.jar -version)

add_launch_test(NamesAMissingJdk "/nowhere holds no JDK; install OpenJDK 17" -version)
set_tests_properties(launch.NamesAMissingJdk PROPERTIES ENVIRONMENT INSULA_JAVA_HOME=/nowhere)
