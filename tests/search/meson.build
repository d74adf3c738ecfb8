unit_tests += {
  'search': executable('test_search', 'test_paper.c', 'trial.c',
    dependencies: [test_support, search, words],
  ),
}
