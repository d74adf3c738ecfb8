campaign_dependencies = [base, adapters, executor, search, words, libm, dependency('threads')]
campaign = declare_dependency(
  link_with: static_library('campaign',
    files(
      'block_figures.c', 'block_table.c', 'budget.c', 'campaign.c', 'cause.c', 'chart.c',
      'contents.c', 'cores.c', 'costs.c', 'dictionary.c', 'display.c', 'distinct.c', 'findings.c', 'folder.c',
      'hub.c', 'input_files.c', 'instance.c', 'ledger.c', 'merge.c', 'meter.c', 'observing.c',
      'oracle.c', 'peers.c', 'queue.c', 'report.c', 'reproduce.c', 'screen.c',
      'shrink.c', 'stats.c', 'status.c', 'store.c', 'summary.c', 'text.c', 'triage.c',
      'crashes.c', 'detector.c', 'examiner.c', 'guarding.c', 'hangs.c', 'oddities.c', 'panic.c',
      'overrun.c', 'recipe.c', 'runtimes.c', 'samples.c', 'unexamined.c',
      'near_misses.c', 'quote.c', 'response_table.c', 'responses.c',
      'valid_line.c', 'valid_log.c', 'worker.c',
      'rebuild.c', 'recheck.c',
      'diff/candidates.c', 'diff/comparer.c', 'diff/differences.c', 'diff/grouping.c',
      'diff/partner.c', 'diff/side.c',
    ),
    c_args: strict_args,
    dependencies: campaign_dependencies,
  ),
  dependencies: campaign_dependencies,
)
