repair = declare_dependency(
  link_with: static_library('repair',
    files(
      'compare.c', 'draft.c', 'ending.c', 'grams.c', 'locate.c', 'mend.c', 'pieces.c', 'polish.c',
      'prober.c', 'proposals.c', 'repair.c',
    ),
    c_args: strict_args,
    dependencies: [base, search],
  ),
  dependencies: [base, search],
)
