insula_test(deploy . USES insula_deploy libzip::zip)
