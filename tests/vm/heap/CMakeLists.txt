insula_test(heap . USES insula_heap)
