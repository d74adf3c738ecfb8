# Unoptimised, so that each planted mistake stays as it is written.
executable('faulty', 'faulty.c', dependencies: dependency('threads'),
  override_options: plain + ['optimization=0', 'warning_level=0', 'werror=false'], c_args: '-w')
foreach name, link_args : {'mishaps': [], 'mishaps-static': ['-static', '-s']}
  executable(name, 'mishaps.c', c_args: ['-w', '-fno-stack-protector'], link_args: link_args,
    override_options: plain + ['optimization=0', 'warning_level=0', 'werror=false'])
endforeach
if cxx.found()
  custom_target('thrower', input: 'thrower.cc', output: 'thrower', build_by_default: true,
    command: [cxx, '@INPUT@', '-o', '@OUTPUT@'])
endif

unit_tests += {
  'causes': executable('test_causes', 'test_causes.c', dependencies: [test_support, campaign]),
}
system_tests += {
  'crashes': executable('test_crashes', 'test_crashes.c', 'test_teardown.c', dependencies: shell_support),
}
