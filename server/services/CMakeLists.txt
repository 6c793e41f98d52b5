insula_jar(services java USES loaders LIBRARIES ${INSULA_SERVICE_JARS})
