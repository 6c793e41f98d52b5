insula_war(e2e_probe app)
insula_daemon_tests(e2e)
