tinyc_core = files('tiny_c/compiler.c', 'tiny_c/lexer.c', 'tiny_c/machine.c')

# Each subject's sources define subject_parse, and no main.
subject_sources = {
  'csv': files('csv.c'),
  'hello': files('hello.c'),
  'ini': files('ini.c'),
  'jpeg': files('jpeg.c'),
  'json': files('json.c'),
  'mujs': files('mujs.c'),
  'tinyc': files('tiny_c/tinyc.c') + tinyc_core,
}
subject_libraries = {
  'csv': cc.find_library('csv', has_headers: 'csv.h', required: get_option('subjects')),
  'ini': dependency('inih', required: get_option('subjects')),
  'json': dependency('libcjson', required: get_option('subjects'), include_type: 'system'),
  'mujs': dependency('mujs', required: get_option('subjects')),
}

subjects = {}
foreach name, sources : subject_sources
  library = subject_libraries.get(name, declare_dependency())
  if library.found()
    subjects += {
      name: executable(name, 'main.c', sources, c_args: strict_args, dependencies: library),
    }
  endif
endforeach
