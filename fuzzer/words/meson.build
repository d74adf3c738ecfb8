words_lib = static_library('words',
  files('guesses.c', 'scanner_tables.c', 'words.c'),
  c_args: strict_args,
  dependencies: [base, libelf],
  pic: true,
)
words = declare_dependency(link_with: words_lib, dependencies: [base, libelf])
