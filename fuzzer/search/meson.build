search_lib = static_library('search',
  files(
    'auto.c', 'baseline.c', 'paper.c', 'random.c', 'search.c', 'knowledge/asker.c',
    'knowledge/corpus.c', 'knowledge/curator.c', 'knowledge/endings.c', 'knowledge/frontier.c',
    'knowledge/inspect.c', 'knowledge/knowledge.c', 'knowledge/lexer.c', 'knowledge/model.c',
    'knowledge/sites.c', 'knowledge/slate.c', 'knowledge/traits.c', 'knowledge/vocabulary.c',
    'moves/branch.c', 'moves/calls.c', 'moves/close.c', 'moves/completion.c', 'moves/confirm.c',
    'moves/delve.c', 'moves/trails.c', 'moves/examine.c', 'moves/fill.c', 'moves/havoc.c', 'moves/joints.c', 'moves/landmarks.c', 'moves/literals.c',
    'moves/name_bytes.c', 'moves/nest.c', 'moves/operators.c', 'moves/regions.c',
    'moves/screen.c', 'moves/sieve.c', 'moves/spelling.c', 'moves/splice.c', 'moves/stress.c',
    'moves/survey.c', 'moves/values.c', 'moves/visit.c',
  ),
  c_args: strict_args,
  dependencies: base,
  pic: true,
)
search = declare_dependency(link_with: search_lib, dependencies: base)
