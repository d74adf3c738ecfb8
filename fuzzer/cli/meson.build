cli = declare_dependency(
  link_with: static_library('cli',
    files(
      'command.c', 'help.c', 'option_table.c', 'options.c', 'settings.c', 'values.c',
      # The commands.
      'check.c', 'probe.c', 'run.c',
    ),
    c_args: strict_args,
    dependencies: campaign,
  ),
  dependencies: campaign,
)
