unit_tests += {
  'search': executable('test_search', 'language.c', 'test_auto.c', 'test_paper.c', 'trial.c',
    dependencies: [test_support, search, words],
  ),
}
