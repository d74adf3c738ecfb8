executable('agreement', 'agreement.c', c_args: strict_args, dependencies: executor)

# speed.py builds this with each peer's compiler. It is here for the warnings and the linter.
static_library('harness', 'harness.c', c_args: strict_args, include_directories: includes)
