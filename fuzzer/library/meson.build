libbfuzz = shared_library('bfuzz', 'bfuzz.c',
  c_args: strict_args,
  # What comes from the static libraries stays private, so only bfuzz.h is exported.
  link_args: '-Wl,--exclude-libs,ALL',
  dependencies: search,
  version: meson.project_version(),
  soversion: 0,
  install: true,
)
libbfuzz_dependency = declare_dependency(link_with: libbfuzz, include_directories: '.')
install_headers('bfuzz.h')
import('pkgconfig').generate(libbfuzz,
  name: 'bfuzz',
  description: 'Generates valid inputs from how a validator rejects wrong ones',
)

executable('example', 'example.c', dependencies: [libbfuzz_dependency, dependency('threads')])
install_data('example.c', install_dir: get_option('datadir') / 'doc' / 'bfuzz')
