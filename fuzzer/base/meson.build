base_lib = static_library('base',
  files(
    'alloc.c', 'bytes.c', 'complaint.c', 'error.c', 'escape.c', 'file.c', 'hash_map.c',
    'output_shape.c',  'shrinker.c', 'spans.c', 'text.c', 'verdict.c',
  ),
  c_args: strict_args,
  include_directories: includes,
  dependencies: [libbsd, xxhash],
  pic: true,
)
base = declare_dependency(
  link_with: base_lib,
  include_directories: includes,
  dependencies: [libbsd, xxhash],
)
