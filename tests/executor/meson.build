executor_test_sources = files(
  'observed.c', 'rig.c', 'test_auditing.c', 'test_blocks.c', 'test_comparisons.c',
  'test_confinement.c', 'test_decoding.c', 'test_exactness.c', 'test_fallback.c', 'test_meddling.c',
  'large_blocks.c', 'old_landlock.c', 'short_trial.c', 'test_calls.c', 'test_reaching_out.c', 'test_sanitizers.c',
  'test_cuts.c', 'test_old_kernels.c', 'test_overlay.c', 'test_threads.c', 'test_survival.c',
)
system_tests += {
  'executor': executable('test_executor', executor_test_sources, dependencies: [test_support, executor],
    link_args: '-Wl,--wrap=calloc,--wrap=syscall,--wrap=trial_run_fresh'),
}
unit_tests += { 'capture': executable('test_capture', 'test_capture.c', dependencies: test_support) }
