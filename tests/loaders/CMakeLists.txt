insula_test(loaders . USES insula_loaders insula_deploy libzip::zip)
target_include_directories(loaders_tests PRIVATE ../deploy)
