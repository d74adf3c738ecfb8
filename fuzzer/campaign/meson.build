campaign_dependencies = [target, search, libm, dependency('threads')]
campaign = declare_dependency(
  link_with: static_library('campaign',
    files(
      'campaign.c', 'cores.c', 'hub.c', 'near_misses.c', 'pending_inputs.c', 'rebuild.c',
      'responses.c', 'samples.c', 'worker.c',
      'diff/candidates.c', 'diff/comparer.c', 'diff/grouping.c', 'diff/partner.c', 'diff/side.c',
      'findings/crashes.c', 'findings/examiner.c', 'findings/guarding.c', 'findings/hangs.c',
      'findings/overrun.c', 'findings/recheck.c', 'findings/recipe.c', 'findings/reproduce.c',
      'findings/triage.c',
      'store/block_figures.c', 'store/block_table.c', 'store/contents.c', 'store/dictionary.c',
      'store/differences.c', 'store/distinct.c', 'store/findings.c', 'store/folder.c',
      'store/input_files.c', 'store/instance.c', 'store/merge.c', 'store/peers.c', 'store/queue.c',
      'store/response_table.c', 'store/stats.c', 'store/store.c', 'store/unexamined.c',
      'store/valid_line.c', 'store/valid_log.c',
      'ui/chart.c', 'ui/display.c', 'ui/oddities.c', 'ui/report.c', 'ui/screen.c', 'ui/status.c',
      'ui/summary.c',
    ),
    c_args: strict_args,
    dependencies: campaign_dependencies,
  ),
  dependencies: campaign_dependencies,
)
