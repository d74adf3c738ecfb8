unit_tests += { 'base': executable('test_base', 'test_base.c', dependencies: test_support) }
