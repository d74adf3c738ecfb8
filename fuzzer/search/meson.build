search_lib = static_library('search',
  files('baseline.c', 'paper.c', 'random.c', 'search.c'),
  c_args: strict_args,
  dependencies: [base, libm],
  pic: true,
)
search = declare_dependency(link_with: search_lib, dependencies: [base, libm])
