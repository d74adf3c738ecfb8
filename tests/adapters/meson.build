unit_tests += {
  'adapters': executable('test_adapters',
    'test_inference.c', 'test_rules.c', 'toy.c',
    dependencies: [test_support, adapters],
  ),
}
system_tests += {
  'adapters on real programs': executable('test_programs',
    'test_programs.c', 'real_target.c',
    dependencies: [test_support, adapters, executor],
  ),
}
