cli = declare_dependency(
  link_with: static_library('cli',
    files(
      'command.c', 'help.c', 'option_table.c', 'options.c', 'settings.c', 'values.c',
      # The commands.
      'check.c', 'coverage.c', 'enumerate.c', 'generate.c', 'learn.c', 'merge.c', 'minimize.c',
      'probe.c', 'repair.c', 'report.c', 'run.c',
    ),
    c_args: strict_args,
    dependencies: [campaign, grammar, repair],
  ),
  dependencies: [campaign, grammar, repair],
)

manual = executable('bfuzz-manual', 'manual.c', c_args: strict_args, dependencies: cli)
if meson.can_run_host_binaries()
  custom_target(output: 'bfuzz.1', command: [manual, 'man', '@OUTPUT@'],
    install: true, install_dir: get_option('mandir') / 'man1',
  )
  custom_target('bash-completion', output: 'bfuzz',
    command: [manual, 'completion', '@OUTPUT@'],
    install: true, install_dir: get_option('datadir') / 'bash-completion' / 'completions',
  )
  run_target('options-page',
    command: [manual, 'markdown', meson.project_source_root() / 'docs' / 'options.md'],
  )
endif
install_data('bfuzz-shards', install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')
