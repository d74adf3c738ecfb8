executor_deps = [base, libdw, libelf, libseccomp, zydis, dependency('threads')]
executor_lib = static_library('executor',
  files(
    'audit.c', 'confine.c', 'executor.c', 'fork.c', 'keeper.c', 'ladder.c', 'persistent.c',
    'process_tree.c', 'scratch.c', 'server.c', 'smashed_stack.c', 'spawn.c', 'target.c', 'trial.c',
    'backtrace.c', 'crash_place.c', 'crash_watch.c', 'environment.c', 'functions.c', 'guarded.c',
    'libraries.c', 'options.c', 'set_up.c',
    'call_filter.c', 'sanitizers.c', 'supervisor.c', 'mirror.c', 'path_changes.c', 'refusals.c',
    'census.c', 'cuts.c', 'cutter.c', 'waiting.c',
    'observe/blocks.c', 'observe/code_file.c', 'observe/coverage.c', 'observe/go_table.c', 'observe/instruction.c',
    'observe/lane.c', 'observe/logs.c', 'observe/monitor.c', 'observe/planner.c',
    'observe/sites.c', 'observe/tracer.c', 'observe/trampoline.c', 'observe/watcher.c',
  ),
  c_args: strict_args + [
    '-DSHIM_FROM_BINDIR="@0@"'.format(run_command(
      'realpath', '-m', '-s', '--relative-to', get_option('prefix') / get_option('bindir'),
      get_option('prefix') / shim_install_dir, check: true,
    ).stdout().strip()),
  ],
  dependencies: executor_deps,
)
executor = declare_dependency(link_with: executor_lib, dependencies: executor_deps)
