python = find_program('python3', required: false)
if python.found()
  test('bench', python, args: ['-B', '-m', 'unittest', 'discover', '-s', meson.current_source_dir()],
    env: {
      'BFUZZ_BUILD_DIR': meson.project_build_root(),
      'PYTHONPATH': meson.project_source_root() / 'bench',
    },
    suite: 'system', timeout: 300)
endif
