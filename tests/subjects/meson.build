invented_subject = executable('invented', 'invented.c')

unit_tests += {
  'tinyc': executable('test_tinyc', 'test_tinyc.c', tinyc_core, dependencies: test_support),
}
system_tests += {
  'subjects': executable('test_subjects', 'test_subjects.c', dependencies: test_support),
}
