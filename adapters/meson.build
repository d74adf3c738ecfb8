builtin_adapter_files = files(
  'builtin/csv.adapter',
  'builtin/exit.adapter',
  'builtin/hello.adapter',
  'builtin/ini.adapter',
  'builtin/jpeg.adapter',
  'builtin/jq.adapter',
  'builtin/json.adapter',
  'builtin/lua.adapter',
  'builtin/mjs.adapter',
  'builtin/mujs.adapter',
  'builtin/tinyc.adapter',
  'builtin/yajl.adapter',
)
install_data(builtin_adapter_files, install_dir: get_option('datadir') / 'bfuzz' / 'adapters')

builtin_adapter_table = custom_target('builtin_adapters',
  input: builtin_adapter_files,
  output: 'builtin_adapters.c',
  command: [find_program('embed.sh'), '@INPUT@'],
  capture: true,
)

adapters_lib = static_library('adapters',
  files(
    'adapter.c', 'batch.c', 'echo.c', 'evidence.c', 'expected.c', 'inquiry.c', 'judge.c', 'junk.c',
    'learned.c', 'message.c', 'numbers.c', 'pattern.c', 'position.c', 'reader.c', 'rule_file.c', 'shapes.c',
    'text.c', 'where.c',
    'inference/acceptance.c', 'inference/infer.c', 'inference/locating.c',
    'inference/message_line.c', 'inference/noise.c', 'inference/notebook.c', 'inference/openers.c', 'inference/starters.c',
    'inference/study.c', 'inference/viability.c',
  ),
  builtin_adapter_table,
  c_args: strict_args,
  dependencies: [base, pcre2],
  pic: true,
)
adapters = declare_dependency(link_with: adapters_lib, dependencies: [base, pcre2])
