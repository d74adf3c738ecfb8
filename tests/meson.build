# Unit tests stay in one process, and run again under the sanitizers.
unit_tests = {}
# System tests start real programs.
system_tests = {}

subdir('support')
subdir('base')
subdir('adapters')
subdir('subjects')
subdir('targets')
subdir('executor')
subdir('bench')
subdir('campaign')
subdir('crashes')
subdir('grammar')
subdir('repair')
subdir('search')

test_env = environment({
  'BFUZZ_BUILD_DIR': meson.project_build_root(),
  'BFUZZ_SOURCE_DIR': meson.project_source_root(),
})
unit_programs = []
foreach name, program : unit_tests
  test(name, program, env: test_env, suite: 'unit', timeout: 300)
  unit_programs += program
endforeach
foreach name, program : system_tests
  test(name, program, env: test_env, suite: 'system', timeout: 300)
endforeach
alias_target('unit-tests', unit_programs)
