scanner = shared_module('scanner',
  custom_target(input: 'scanner.l', output: 'scanner.c',
    command: [find_program('flex'), '-o', '@OUTPUT@', '@INPUT@'],
  ),
  c_args: '-w',
  override_options: ['b_sanitize=none', 'debug=false'],
)
wide_scanner = shared_module('wide_scanner',
  custom_target(input: 'scanner.l', output: 'wide_scanner.c',
    command: [find_program('flex'), '--align', '-o', '@OUTPUT@', '@INPUT@'],
  ),
  c_args: '-w',
  override_options: ['b_sanitize=none', 'debug=false'],
)
unit_tests += {
  'search': executable('test_search',
    'language.c', 'test_auto.c', 'test_guided.c', 'test_late_judges.c',
    'test_lexicon.c', 'test_paper.c', 'test_walk.c', 'test_words.c', 'trial.c',
    c_args: '-DSCANNER_PATH="@0@"'.format(scanner.full_path()),
    link_depends: [scanner, wide_scanner],
    dependencies: [test_support, adapters, search],
  ),
}
executable('sealed', 'sealed.c', dependencies: zlib,
  override_options: ['b_sanitize=none', 'b_coverage=false'],
)
executable('cairn', 'cairn.c', c_args: strict_args)
executable('one_rule',
  custom_target(input: 'one_rule.l', output: 'one_rule.c',
    command: [find_program('flex'), '-o', '@OUTPUT@', '@INPUT@'],
  ),
  c_args: '-w',
  override_options: ['b_sanitize=none', 'b_coverage=false', 'debug=false'],
)
system_tests += {
  'search on real programs': executable('test_search_subjects',
    'test_observed.c', 'test_samples.c', 'test_subjects.c',
    dependencies: shell_support,
  ),
}
