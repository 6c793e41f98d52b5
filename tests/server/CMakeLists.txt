insula_test(server . USES insula_server jvm)
