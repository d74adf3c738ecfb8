"""The two sets of subjects: the bundled five, and the paper's own."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import fuzzers
from paper import coverage


@dataclass
class Subject:
    name: str
    aliases: tuple[str, ...]  # under which other tools save inputs for the same language
    program: Path  # the plain binary, which is what is fuzzed
    adapter: str  # for the paper's strategy
    open_meter: Callable[[], AbstractContextManager[coverage.Meter]]
    # Given a scratch folder: AFL++'s build and its CmpLog build, where they can be had.
    afl_builds: Callable[[Path], tuple[Path, Path] | None]
    # The paper's tiny exits with an error's distance from the end, so an error 256 bytes from the
    # end exits with 0. A space at the end tells such an input from a valid one.
    status_wraps: bool = False


# In the order of the paper's tables.
ALIASES = [("ini",), ("csv",), ("json", "cjson"), ("tinyc", "tiny"), ("mjs", "mujs")]
BUNDLED_LIBRARIES = {"ini": "libinih", "csv": "libcsv", "json": "libcjson", "tinyc": "libtinyc",
                     "mujs": "libmujs"}
PAPER_FILES = {"ini": ("ini", "ini.c"), "csv": ("csvparser", "csvparser.c"),
               "cjson": ("cjson", "cJSON.c"), "tiny": ("tiny", "tiny.c"), "mjs": ("mjs", "mjs.c")}


def build_for_afl(name: str, folder: Path) -> tuple[Path, Path] | None:
    """Only Tiny-C's source is here. The other parsers are Debian's binaries."""
    if name != "tinyc":
        return None
    build = partial(fuzzers.compile_subject, name, ["afl-clang-fast", "-O2"],
                    fuzzers.ROOT / "subjects" / "main.c")
    return build(folder / "afl"), build(folder / "cmplog", {"AFL_LLVM_CMPLOG": "1"})


def find_afl_builds(program: Path, _folder: Path) -> tuple[Path, Path] | None:
    builds = program.with_suffix(".afl"), program.with_suffix(".cmplog")
    return builds if all(each.is_file() for each in builds) else None


def bundled(build: Path) -> list[Subject]:
    return [Subject(name, aliases, build / "subjects" / name, name,
                    partial(coverage.callgrind_meter, build / "bench" / f"parse_each_{name}",
                            library),
                    partial(build_for_afl, name))
            for (name, library), aliases in zip(BUNDLED_LIBRARIES.items(), ALIASES)]


def from_paper(build: Path, folder: Path) -> list[Subject]:
    subjects = []
    for (name, (binary, source)), aliases in zip(PAPER_FILES.items(), ALIASES):
        program = folder / name / binary
        counting = program.with_suffix(".cov")
        for needed in (program, counting):
            if not needed.is_file():
                sys.exit(f"{needed} is missing; --paper-subjects names the authors' examples "
                         "folder, with its programs already built")
        subjects.append(Subject(name, aliases, program, "exit",
                                partial(coverage.gcov_meter, build, counting, source),
                                partial(find_afl_builds, program),
                                status_wraps=name == "tiny"))
    return subjects
