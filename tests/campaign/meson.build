executable('planted', 'planted.c', override_options: ['b_sanitize=none', 'b_coverage=false'])
executable('edition', 'edition.c',
  override_options: ['b_sanitize=none', 'b_coverage=false', 'optimization=0'],
)
executable('picky', 'picky.c', dependencies: dependency('threads'),
  override_options: ['b_sanitize=none', 'b_coverage=false'])

unit_tests += {
  'campaign_units': executable('test_campaign_units', 'test_formats.c', 'test_logic.c',
    dependencies: [test_support, cli, libbfuzz_dependency, jansson],
  ),
}
shell_support = declare_dependency(
  link_with: static_library('shell', 'shell.c', dependencies: [test_support, jansson]),
  dependencies: [test_support, jansson],
)
system_tests += {
  'campaign': executable('test_campaign',
    'test_bad_input.c', 'test_coverage.c', 'test_dev.c', 'test_findings.c', 'test_fit_in.c',
    'test_lose_nothing.c', 'test_run.c', 'test_two_builds.c', 'test_shards.c', 'test_target.c',
    'test_said.c',
    dependencies: [shell_support, campaign],
  ),
  'install': executable('test_install', 'test_install.c', dependencies: shell_support),
}
