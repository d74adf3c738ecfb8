grammar_lib = static_library('grammar',
  files(
    'enumerate.c',
    'cfg/grammar.c', 'cfg/left_recursion.c', 'cfg/read.c', 'cfg/recogniser.c', 'cfg/sampler.c',
    'cfg/tidy.c', 'cfg/write.c',
    'learn/automaton.c', 'learn/clashes.c', 'learn/compose.c', 'learn/draft.c', 'learn/explain.c',
    'learn/explore.c', 'learn/factor.c', 'learn/fit.c', 'learn/guess.c', 'learn/learner.c',
    'learn/phrase.c', 'learn/repair.c', 'learn/scope.c', 'learn/sketch.c', 'learn/spacing.c',
    'learn/spans.c', 'learn/spell_out.c', 'learn/terminals.c', 'learn/token_class.c',
    'learn/tokenise.c', 'learn/tree.c',
  ),
  c_args: strict_args,
  dependencies: [lexicon, jansson],
)
grammar = declare_dependency(link_with: grammar_lib, dependencies: [lexicon, jansson])
