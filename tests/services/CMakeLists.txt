insula_war(services_extras app)
insula_daemon_tests(services)
