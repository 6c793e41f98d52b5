insula_war(servlet_site app)
insula_daemon_tests(servlet)
