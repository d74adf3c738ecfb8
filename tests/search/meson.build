unit_tests += {
  'search': executable('test_search',
    'language.c', 'test_auto.c', 'test_paper.c', 'test_words.c', 'trial.c',
    dependencies: [test_support, search, words],
  ),
}
system_tests += {
  'search on real programs': executable('test_search_subjects', 'test_subjects.c',
    dependencies: shell_support,
  ),
}
