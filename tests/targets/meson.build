# One small program for each way in which a fork server or a snapshot can go wrong.
fs = import('fs')
plain = ['b_sanitize=none', 'b_coverage=false']
early_library = shared_library('early', 'early_library.c', override_options: plain)

foreach name : [
  'closes_descriptors', 'daemon', 'destructor', 'early_size', 'ending', 'inconstant', 'leftovers', 'memory_map',
  'file_work', 'filled_mapping', 'mapped_file', 'own_finalize', 'own_ids', 'pool', 'teardown', 'reaches_out',
  'reader', 'shared_state', 'side_effects', 'signal_state', 'slow_start', 'spoils_input',
  'strays', 'text_argument', 'threads', 'unruly',
]
  executable(name, name + '.c', dependencies: [libm, dependency('threads')], override_options: plain)
endforeach
executable('other_files', 'other_files.c', link_with: early_library, override_options: plain)

# The tests skip a variant that this machine cannot build.
variants = {
  'reader_fortified': ['reader.c', '-O2', '-D_FORTIFY_SOURCE=2', '-D_FILE_OFFSET_BITS=64'],
  'reader_static': ['reader.c', '-static'],
  'reader_static_pie': ['reader.c', '-static-pie'],
  'mapped_file_static_pie': ['mapped_file.c', '-static-pie'],
  'destructor_static_pie': ['destructor.c', '-static-pie'],
  'own_file': ['own_file.c', '-static'],
  'reader_32': ['reader.c', '-m32'],
  'leaky_gcc': ['leaky.c', '-fsanitize=leak'],
  'overflow_gcc': ['overflow.c', '-fsanitize=address,undefined'],
}
foreach name, variant : variants
  flags = []
  foreach word : variant
    flags += word.startswith('-') ? word : []
  endforeach
  if cc.links('#include <errno.h>\nint main(void) { return 0; }', args: flags, name: name)
    custom_target(name, input: variant[0], output: name, depend_files: 'toy.h', build_by_default: true,
      command: [cc.cmd_array(), '-D_GNU_SOURCE', '-w', flags, '@INPUT@', '-o', '@OUTPUT@'])
  endif
endforeach

musl = find_program('musl-gcc', required: false)
foreach name, flags : musl.found() ? { 'reader_musl': [], 'reader_musl_static': '-static' } : {}
  custom_target(name, input: 'musl_reader.c', output: name, depend_files: 'toy.h', build_by_default: true,
    command: [musl, '-D_GNU_SOURCE', flags, '@INPUT@', '-o', '@OUTPUT@'])
endforeach

clang = find_program('clang', required: false)
if clang.found() and fs.exists(run_command(clang, '-print-runtime-dir', check: false).stdout().strip())
  custom_target('overflow_clang', input: 'overflow.c', output: 'overflow_clang',
    depend_files: 'toy.h', build_by_default: true,
    command: [clang, '-fsanitize=address,undefined', '@INPUT@', '-o', '@OUTPUT@'])
  foreach name, sanitizer : { 'leaky_clang': 'leak', 'leaky_clang_address': 'address' }
    custom_target(name, input: 'leaky.c', output: name, depend_files: 'toy.h', build_by_default: true,
      command: [clang, '-fsanitize=' + sanitizer, '@INPUT@', '-o', '@OUTPUT@'])
  endforeach
endif

cxx = find_program('c++', required: false)
if cxx.found()
  custom_target('stream_reader', input: 'stream_reader.cc', output: 'stream_reader',
    build_by_default: true, command: [cxx, '@INPUT@', '-o', '@OUTPUT@'])
endif

# Built only so that the linter knows how to read them.
static_library('overflow', 'overflow.c', 'leaky.c', 'musl_reader.c', 'own_file.c', build_by_default: false)

# Only x86-64 is observed, and some of these hold its instructions.
if host_machine.cpu_family() != 'x86_64'
  subdir_done()
endif
executable('odd_calls', 'odd_calls.c', override_options: plain)
plugin = shared_library('plugin', 'plugin.c', override_options: plain)
libdl = cc.find_library('dl', required: false)
executable('meddler', 'meddler.c', dependencies: dependency('threads'), override_options: plain)
executable('branches', 'branches.c', dependencies: libdl, override_options: plain)
executable('branches_linked', 'branches.c', dependencies: libdl, link_with: plugin,
  override_options: plain + ['b_asneeded=false'])
static_library('compares', 'compares.c', build_by_default: false)

old_layout = '-Wl,-z,noseparate-code'
builds = {
  'compares_optimised': [cc.cmd_array(), 'compares.c', ['-O2', '-fno-builtin']],
  'compares_fixed': [cc.cmd_array(), 'compares.c', ['-O0', '-fno-pie', '-no-pie', old_layout]],
  'compares_no_plt': [cc.cmd_array(), 'compares.c', ['-O2', '-fno-plt', '-fcf-protection']],
}
if cc.links('int main(void) { return 0; }', args: '-fsanitize=address', name: 'AddressSanitizer')
  builds += {
    'compares_sanitized': [cc.cmd_array(), 'compares.c', ['-O1', '-fsanitize=address']],
    'branches_sanitized': [cc.cmd_array(), 'branches.c', ['-fsanitize=address']],
  }
endif
if clang.found()
  builds += {
    'compares_clang': [clang, 'compares.c', ['-O2', '-fno-builtin', '-fstack-protector-all']],
    'compares_clang_fixed': [clang, 'compares.c', ['-O0', '-fno-pie', '-no-pie']],
  }
endif
builds += { 'compares_static': [cc.cmd_array(), 'compares.c', ['-O2', '-fno-builtin', '-static']] }
if musl.found()
  builds += {
    'compares_musl': [musl, 'compares.c', ['-O2', '-fno-builtin']],
    'compares_musl_static': [musl, 'compares.c', ['-O2', '-fno-builtin', '-static']],
  }
endif
if cxx.found()
  builds += { 'throws': [cxx, 'throws.cc', ['-O0']] }
endif
foreach name, build : builds
  custom_target(name, input: build[1], output: name, depend_files: 'toy.h', build_by_default: true,
    command: [build[0], '-D_GNU_SOURCE', '-w', build[2], '@INPUT@', '-o', '@OUTPUT@'])
endforeach
