search_lib = static_library('search',
  files(
    'agenda.c', 'auto.c', 'baseline.c', 'corpus.c', 'declarations.c', 'endings.c', 'lead.c', 'results.c', 'paper.c', 'plain.c', 'random.c', 'search.c',
    'row.c', 'screens.c', 'states.c', 'trail.c', 'walk.c',
    'feedback/blocks.c', 'feedback/feedback.c', 'feedback/text.c', 'feedback/traits.c', 'feedback/trimming.c',
    'solver/advance.c', 'solver/checksums.c', 'solver/features.c', 'solver/records.c',
    'solver/site_uses.c', 'solver/solutions.c', 'solver/spell.c', 'solver/stretch.c',
    'solver/taint.c', 'solver/tracing.c', 'solver/unfinished.c',
    'stages/complete.c', 'stages/discover.c', 'stages/expand.c', 'stages/fill.c', 'stages/mutate.c',
    'stages/operators.c', 'stages/solve.c', 'stages/substitute.c',
  ),
  c_args: strict_args,
  dependencies: [lexicon, libm, zlib],
  pic: true,
)
search = declare_dependency(link_with: search_lib, dependencies: [lexicon, libm, zlib])
