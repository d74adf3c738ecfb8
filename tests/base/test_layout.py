"""Each folder includes only what its job allows, and no files depend on each other in a circle."""

import graphlib
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

SHIM_PROTOCOL = [f"forkserver/{name}.h" for name in
                 ("capture", "guard", "placeholder", "plan", "protocol", "x86")]
TARGET = ["fuzzer/target/", "fuzzer/executor/", "adapters/"]

# What a file may include, beside its own folder and, outside the shim, fuzzer/base/. The longest
# key that its path starts with is its folder.
ALLOWED = {
    "forkserver/": [],
    "fuzzer/base/": [],
    "fuzzer/executor/": SHIM_PROTOCOL,
    "adapters/rules/": [],
    "adapters/judge/": ["adapters/rules/"],
    "adapters/infer/": ["adapters/rules/", "adapters/judge/"],
    "fuzzer/query/": [],
    "fuzzer/lexicon/": ["fuzzer/query/"],
    "fuzzer/search/": ["fuzzer/query/", "fuzzer/lexicon/"],
    "fuzzer/grammar/cfg/": [],
    "fuzzer/grammar/": ["fuzzer/query/", "fuzzer/lexicon/"],
    "fuzzer/repair/": ["fuzzer/query/", "fuzzer/lexicon/", "fuzzer/search/"],
    "fuzzer/target/": [*TARGET, "fuzzer/lexicon/words.h"],
    "fuzzer/campaign/store/": TARGET,
    "fuzzer/campaign/ui/": [*TARGET, "fuzzer/campaign/store/"],
    "fuzzer/campaign/findings/": [*TARGET, "fuzzer/campaign/store/", "fuzzer/campaign/hub.h",
                                  "forkserver/placeholder.h"],
    "fuzzer/campaign/": [*TARGET, "fuzzer/search/search.h"],
    "fuzzer/cli/": ["fuzzer/", "adapters/"],
    "fuzzer/library/": ["fuzzer/search/search.h"],
}


def includes_of(path):
    for name in re.findall(r'^\s*#\s*include "(.*)"', path.read_text(), re.MULTILINE):
        for folder in (path.parent, ROOT, ROOT / "fuzzer"):
            if (folder / name).is_file():
                yield str((folder / name).resolve().relative_to(ROOT))
                break


def read_includes():
    paths = {str(path.relative_to(ROOT)): path for top in ("adapters", "forkserver", "fuzzer")
             for path in sorted((ROOT / top).rglob("*.[chS]"))}
    return {name: list(includes_of(path)) for name, path in paths.items()}


def may_include(source, header):
    folder = max((key for key in ALLOWED if source.startswith(key)), key=len, default=None)
    if not folder:
        return False
    base = [] if folder == "forkserver/" else ["fuzzer/base/"]
    return header.startswith((folder, *base, *ALLOWED[folder]))


def find_circle(includes):
    """A source file and its header count as one."""
    graph = {}
    for source, headers in includes.items():
        graph.setdefault(source[:-2], set()).update({each[:-2] for each in headers} - {source[:-2]})
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1][::-1]
    return []


class Layout(unittest.TestCase):
    maxDiff = None

    def test_folders_include_only_what_they_may(self):
        self.assertEqual([f"{source} includes {header}"
                          for source, headers in read_includes().items() for header in headers
                          if not may_include(source, header)], [])

    def test_no_files_form_a_circle(self):
        self.assertEqual(find_circle(read_includes()), [])

    def test_the_checks_can_fail(self):
        self.assertFalse(may_include("fuzzer/target/a.c", "fuzzer/campaign/b.h"))
        self.assertFalse(may_include("forkserver/a.c", "fuzzer/base/b.h"))
        self.assertFalse(may_include("fuzzer/unlisted/a.c", "fuzzer/base/b.h"))
        self.assertEqual(set(find_circle({"a.c": ["a.h", "b.h"], "b.c": ["a.h"]})), {"a", "b"})
