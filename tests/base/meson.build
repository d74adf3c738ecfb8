unit_tests += { 'base': executable('test_base', 'test_base.c', dependencies: test_support) }

python = find_program('python3', required: false)
if python.found()
  test('layout', python, args: ['-B', '-m', 'unittest', 'discover', '-s', meson.current_source_dir()],
    suite: 'system')
endif
