insula_war(hello hello ${INSULA_EXAMPLE_JARS})
