lexicon_lib = static_library('lexicon',
  files('guesses.c', 'lexer.c', 'lexicon.c', 'priors.c', 'scanner_tables.c', 'token_tests.c', 'words.c'),
  c_args: strict_args,
  dependencies: [query, libelf],
  pic: true,
)
lexicon = declare_dependency(link_with: lexicon_lib, dependencies: [query, libelf])
