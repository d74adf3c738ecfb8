unit_tests += {
  'repair': executable('test_repair', 'test_binary.c', 'test_draft.c', 'test_text.c',
    dependencies: [test_support, repair],
  ),
}
system_tests += {
  'repair_command': executable('test_repair_command', 'test_command.c', dependencies: shell_support),
}
