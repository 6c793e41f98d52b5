insula_test(support . USES insula_support)
