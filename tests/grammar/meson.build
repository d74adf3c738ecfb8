unit_tests += {
  'grammar': executable('test_grammar',
    'language.c', 'test_enumerate.c', 'test_files.c', 'test_learner.c', 'test_rules.c',
    dependencies: [test_support, grammar],
  ),
}
system_tests += {
  'grammar_commands': executable('test_grammar_commands', 'test_commands.c',
    dependencies: shell_support,
  ),
}
