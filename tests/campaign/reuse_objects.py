"""Spare a second build the compiling that a first has done.

reuse_objects.py OLD_BUILD NEW_BUILD STORE

Copies into STORE each object of the old build for which the new one has the same command, and the
same bytes in every file of the project that the compiler read. So a file that the new tree lacks
still fails its build.
"""

import filecmp
import functools
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path


def commands_of(build):
    """Each object's options, without those that only tune, warn or say where the tree is."""
    sources = sources_of(build)
    return {entry["output"]: [word.replace(os.path.relpath(sources, build), "TREE", 1)
                              for word in shlex.split(entry["command"].partition(" -I")[2])
                              if not word.startswith(("-O", "-g", "-W"))]
            for entry in json.loads((build / "compile_commands.json").read_text())}


def sources_of(build):
    info = json.loads((build / "meson-info/meson-info.json").read_text())
    return Path(info["directories"]["source"])


def files_read(build):
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "deps"], text=True)
    for lines in map(str.splitlines, listing.split("\n\n")):
        if lines and lines[0].endswith("(VALID)"):
            yield lines[0].partition(": #deps")[0], [line.strip() for line in lines[1:]]


def main():
    old, new, store = (Path(argument).resolve() for argument in sys.argv[1:])
    old_commands, new_commands = commands_of(old), commands_of(new)
    old_tree, new_tree = sources_of(old), sources_of(new)

    @functools.cache
    def changed_at(name):
        """When the file last changed; never, for the system's; and always, if the trees differ."""
        path = (old / name).resolve()
        if not path.is_relative_to(old_tree) and not path.is_relative_to(old):
            return 0
        twin = new_tree / os.path.relpath(path, old_tree)
        is_same = twin.is_file() and path.is_file() and filecmp.cmp(path, twin, shallow=False)
        return path.stat().st_mtime if is_same else float("inf")

    for name, files in files_read(old):
        if (name in new_commands and new_commands[name] == old_commands.get(name)
                and max(map(changed_at, files)) <= (old / name).stat().st_mtime):
            (store / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(old / name, store / name)


main()
