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
    'rules/adapter.c', 'rules/echo.c', 'rules/evidence.c', 'rules/learned.c', 'rules/message.c',
    'rules/pattern.c', 'rules/position.c', 'rules/rule_file.c', 'rules/shapes.c', 'rules/text.c',
    'judge/run_list.c', 'judge/expected.c', 'judge/inquiry.c', 'judge/judge.c', 'judge/junk.c',
    'judge/numbers.c', 'judge/reader.c', 'judge/where.c',
    'infer/acceptance.c', 'infer/infer.c', 'infer/locating.c', 'infer/message_line.c',
    'infer/noise.c', 'infer/notebook.c', 'infer/openers.c', 'infer/starters.c', 'infer/study.c',
    'infer/viability.c',
  ),
  builtin_adapter_table,
  c_args: strict_args,
  dependencies: [base, pcre2],
  pic: true,
)
adapters = declare_dependency(link_with: adapters_lib, dependencies: [base, pcre2])
