insula_test(config . USES insula_config)
target_compile_definitions(config_tests PRIVATE DEFAULT_CONFIG_FILE="${PROJECT_SOURCE_DIR}/config/insula.yaml")
