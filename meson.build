project('bfuzz', 'c',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'optimization=2', 'debug=true', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DBFUZZ_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wformat=2', '-Wmissing-prototypes', '-Wpointer-arith', '-Wshadow', '-Wstrict-prototypes',
    '-Wundef', '-Wvla', '-Wwrite-strings',
  ),
  language: 'c',
)
# The product is held to these as well; tests are not.
strict_args = cc.get_supported_arguments('-Wconversion', '-Wold-style-definition')

# Headers are named from here: "base/bytes.h", "target/oracle.h", "forkserver/protocol.h".
includes = include_directories('.', 'fuzzer')

libbsd = dependency('libbsd')
libdw = dependency('libdw')
libelf = dependency('libelf')
libm = cc.find_library('m')
libseccomp = dependency('libseccomp')
jansson = dependency('jansson')
pcre2 = dependency('libpcre2-8')
xxhash = dependency('libxxhash')
zlib = dependency('zlib')
zydis = cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h')

subdir('forkserver')
subdir('fuzzer/base')
subdir('fuzzer/executor')
subdir('fuzzer/query')
subdir('fuzzer/lexicon')
subdir('fuzzer/search')
subdir('fuzzer/grammar')
subdir('fuzzer/repair')
subdir('adapters')
subdir('fuzzer/target')
subdir('fuzzer/campaign')
subdir('fuzzer/cli')
subdir('fuzzer/library')
bfuzz = executable('bfuzz', 'fuzzer/cli/main.c', c_args: strict_args, dependencies: cli, install: true)
alias_target('program', bfuzz, shims)
subdir('subjects')
subdir('bench')

criterion = dependency('criterion', required: get_option('tests'))
if criterion.found()
  subdir('tests')
endif
