shim_sources = files(
  'arguments.c', 'identity.c', 'inspect.c', 'original.c', 'server.c', 'shim.c', 'start.c',
)
# The shim runs between two instructions of someone else's program, so it brings no runtime.
shim_link_args = ['-Wl,-z,now', '-nostartfiles']
shim_args = strict_args + ['-fno-stack-protector', '-U_FORTIFY_SOURCE']

if host_machine.cpu_family() == 'x86_64'
  shim_sources += files(
    'observe/breakpoints.c', 'observe/clock.c', 'observe/comparisons.c', 'observe/forked.c',
    'observe/libc.c', 'observe/log.S', 'observe/modules.c', 'observe/observe.c',
    'snapshot/descriptors.c', 'snapshot/emulate.c', 'snapshot/file_calls.c', 'snapshot/gate.S',
    'observe/symbols.c', 'snapshot/arena.c', 'snapshot/context.c', 'snapshot/heap.c',
    'snapshot/change_calls.c', 'snapshot/image.c', 'snapshot/overlay.c', 'snapshot/trail.c',
    'snapshot/memory_calls.c', 'snapshot/thread_calls.c', 'snapshot/threads.c',
    'snapshot/finalizer.c', 'snapshot/timeline.c', 'snapshot/trace_threads.c', 'snapshot/vdso.c',
    'snapshot/mappings.c', 'snapshot/pages.c', 'snapshot/patch.c', 'snapshot/path_calls.c', 'snapshot/prefault.c',
    'snapshot/signals.c', 'snapshot/touch.c', 'snapshot/trace.c', 'snapshot/worker.c',
    'snapshot/worker_exits.c',
  )
  # A system call leaves the vector registers alone, and so must its stand-in.
  shim_args += '-mgeneral-regs-only'
  # See addresses.h.
  shim_link_args += '-Wl,-Ttext-segment=0x551000000000'
else
  shim_sources += files('no_snapshot.c')
endif

shim_options = ['b_sanitize=none', 'b_coverage=false', 'b_lto=false', 'optimization=2']
shim_core = static_library('shim-core', shim_sources,
  c_args: shim_args,
  include_directories: includes,
  gnu_symbol_visibility: 'hidden',
  override_options: shim_options,
  pic: true,
)

shim_install_dir = get_option('libdir') / 'bfuzz'
shim = shared_module('bfuzz-shim', 'preload.c',
  name_prefix: '',
  c_args: shim_args,
  link_whole: shim_core,
  link_args: shim_link_args,
  include_directories: includes,
  gnu_symbol_visibility: 'hidden',
  override_options: shim_options,
  install: true,
  install_dir: shim_install_dir,
)

shims = [shim]
if host_machine.cpu_family() == 'x86_64'
  shims += executable('bfuzz-loader', 'loader.c',
    c_args: shim_args + ['-fPIC'],
    link_whole: shim_core,
    # Relaxing would turn its addresses into constants of 32 bits.
    link_args: shim_link_args + ['-static', '-nostdlib', '-no-pie', '-Wl,--no-relax'],
    include_directories: includes,
    gnu_symbol_visibility: 'hidden',
    override_options: shim_options,
    install: true,
    install_dir: shim_install_dir,
  )
  shims += shared_module('bfuzz-guard', 'guard/errors.c', 'guard/malloc.c', 'guard/slots.c',
    name_prefix: '',
    # Otherwise the compiler would turn the bodies of these functions into calls of themselves.
    c_args: strict_args + ['-fno-builtin'],
    link_args: '-Wl,-z,now',
    dependencies: dependency('dl'),
    include_directories: includes,
    gnu_symbol_visibility: 'hidden',
    override_options: shim_options,
    install: true,
    install_dir: shim_install_dir,
  )
endif
