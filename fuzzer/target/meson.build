target_dependencies = [base, adapters, executor, lexicon, libm]
target = declare_dependency(
  link_with: static_library('target',
    files(
      'budget.c', 'budgeted_runner.c', 'cause.c', 'costs.c', 'detector.c', 'observing.c',
      'oracle.c', 'panic.c', 'quote.c', 'runtimes.c',
    ),
    c_args: strict_args,
    dependencies: target_dependencies,
  ),
  dependencies: target_dependencies,
)
