insula_war(hello hello)
