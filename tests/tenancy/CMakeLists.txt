insula_war(tenancy_mistakes app)
insula_daemon_tests(tenancy)
