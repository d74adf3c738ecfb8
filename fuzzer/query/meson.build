query_lib = static_library('query',
  files('batch.c', 'query.c'),
  c_args: strict_args,
  dependencies: base,
  pic: true,
)
query = declare_dependency(link_with: query_lib, dependencies: base)
