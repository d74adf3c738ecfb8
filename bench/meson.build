foreach name : ['agreement', 'replay']
  executable(name, name + '.c', c_args: strict_args, dependencies: executor)
endforeach

# Coverage is that of a shared library, so Tiny-C gets one too.
tinyc_library = shared_library('tinyc', subject_sources['tinyc'], c_args: strict_args)
executable('parse_each_tinyc', 'parse_each.c',
  c_args: strict_args, include_directories: includes, link_with: tinyc_library)
foreach name, library : subject_libraries
  if library.found()
    executable('parse_each_' + name, 'parse_each.c', subject_sources[name],
      c_args: strict_args, include_directories: includes, dependencies: library)
  endif
endforeach

# speed.py builds this with each peer's compiler. It is here for the warnings and the linter.
static_library('harness', 'harness.c', c_args: strict_args, include_directories: includes)
executable('grammar_recall', 'grammar_recall.c', c_args: strict_args, dependencies: grammar)
executable('loom', 'loom.c', c_args: strict_args)
executable('kiln', 'kiln.c', c_args: strict_args)
executable('ferry', 'ferry.c', c_args: strict_args)

bison = find_program('bison', required: false)
flex = find_program('flex', required: false)
if bison.found() and flex.found()
  executable('orrery',
    custom_target(input: 'orrery.y', output: ['orrery.tab.c', 'orrery.tab.h'],
      command: [bison, '-d', '-o', '@OUTPUT0@', '@INPUT@'],
    ),
    custom_target(input: 'orrery.l', output: 'orrery.lex.c',
      command: [flex, '-o', '@OUTPUT@', '@INPUT@'],
    ),
    c_args: '-w',
  )
endif

# bugs.py builds this three ways. It is here for the warnings and the linter.
static_library('depot', 'bugs_interpreter.c', 'bugs_parser.c', 'bugs_planted.c', c_args: strict_args)
