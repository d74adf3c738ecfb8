"""Replay inputs, and measure how much of a parser they reach."""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import fuzzers


class Coverage(NamedTuple):
    lines: float  # percent
    branches: float


# Takes further inputs, and gives the coverage of all that it has had.
Meter = Callable[[list[bytes]], Coverage]


def frame(data: bytes) -> bytes:
    return b"%d\n%s" % (len(data), data)


def percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0


@contextmanager
def confined(build: Path, program: Path, writable: Path,
             settings: tuple[str, ...] = ()) -> Iterator[Callable[[bytes], bool]]:
    """A function that runs the program afresh on an input, and says whether it was accepted."""
    command = ["env", *settings, str(build / "bench" / "replay"), str(writable), str(program)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as helper:
        def answer() -> bytes:
            line = helper.stdout.readline() if helper.stdout else b""
            return line or sys.exit(f"cannot replay inputs on {program}")

        def accepts(data: bytes) -> bool:
            assert helper.stdin
            helper.stdin.write(frame(data))
            helper.stdin.flush()
            return answer() == b"accepted\n"

        answer()
        yield accepts


def read_gcov(notes: Path, source: str, folder: Path) -> Coverage:
    report = subprocess.run(["gcov", "--branch-probabilities", "--json-format", "--stdout",
                             notes.name], cwd=folder, capture_output=True, check=True).stdout
    lines = [line for file in json.loads(report)["files"] if Path(file["file"]).name == source
             for line in file["lines"]]
    branches = [branch for line in lines for branch in line["branches"]]
    return Coverage(percent(sum(line["count"] > 0 for line in lines), len(lines)),
                    percent(sum(branch["count"] > 0 for branch in branches), len(branches)))


@contextmanager
def gcov_meter(build: Path, program: Path, source: str) -> Iterator[Meter]:
    """Lines and branches of one source file, in a program built with gcc's --coverage."""
    notes = sorted(program.parent.glob(f"*{Path(source).stem}.gcno"))
    if not notes:
        sys.exit(f"{program.parent} has no .gcno file for {source}; build {program.name} there")
    with tempfile.TemporaryDirectory(prefix="bfuzz-gcov-") as name:
        folder = Path(name)
        settings = (f"GCOV_PREFIX={folder}", "GCOV_PREFIX_STRIP=999")
        with confined(build, program, folder, settings) as accepts:
            for counts_of_trial_runs in folder.iterdir():
                counts_of_trial_runs.unlink()
            (folder / notes[0].name).symlink_to(notes[0])

            def measure(inputs: list[bytes]) -> Coverage:
                for data in inputs:
                    accepts(data)
                return read_gcov(notes[0], source, folder)

            yield measure


def disassemble(library: Path) -> tuple[set[int], set[int]]:
    """The addresses of the instructions other than padding, and of the conditional jumps."""
    listing = fuzzers.run(["objdump", "-d", "-j", ".text", "--no-show-raw-insn", str(library)])
    code = {int(address, 16): text
            for address, text in re.findall(r"^ *([0-9a-f]+):\t(.*)$", listing, re.MULTILINE)
            if not re.search(r"\bnop|xchg +%ax,%ax", text)}
    is_conditional = re.compile(r"j(?!mp)|b\.|[ct]bn?z")  # on x86, and on Arm
    return set(code), {address for address, text in code.items() if is_conditional.match(text)}


def read_callgrind(profile: str, library: Path) -> tuple[Counter[int], Counter[int]]:
    """How often each of the library's instructions ran, and how often each jump was taken."""
    ran: Counter[int] = Counter()
    taken: Counter[int] = Counter()
    in_library = False
    previous = ""
    for line in profile.splitlines():
        if line.startswith("ob="):
            in_library = Path(line[3:]).name == library.name
        elif in_library and line.startswith("0x"):
            address, *cost = line.split()
            if previous.startswith("jcnd="):
                taken[int(address, 16)] += int(previous[5:].split("/")[0])
            elif cost:
                ran[int(address, 16)] += int(cost[0])
        previous = line
    return ran, taken


@contextmanager
def callgrind_meter(program: Path, library_name: str) -> Iterator[Meter]:
    """Instructions, and directions of conditional jumps, in a library of a parse_each program."""
    found = re.search(rf"{library_name}\S* => (.*) \(", fuzzers.run(["ldd", str(program)]))
    if not found:
        sys.exit(f"{program} does not load {library_name}")
    library = Path(found[1]).resolve()
    instructions, jumps = disassemble(library)
    ran: Counter[int] = Counter()
    taken: Counter[int] = Counter()

    def measure(inputs: list[bytes]) -> Coverage:
        with tempfile.NamedTemporaryFile("r", prefix="bfuzz-callgrind-") as profile:
            subprocess.run(["valgrind", "-q", "--tool=callgrind", "--dump-instr=yes",
                            "--dump-line=no", "--collect-jumps=yes", "--compress-pos=no",
                            "--compress-strings=no", f"--callgrind-out-file={profile.name}",
                            str(program)], input=b"".join(map(frame, inputs)), check=True)
            for total, more in zip((ran, taken), read_callgrind(profile.read(), library)):
                total.update(more)
        directions = sum((taken[jump] > 0) + (ran[jump] > taken[jump]) for jump in jumps)
        return Coverage(percent(len(instructions & set(ran)), len(instructions)),
                        percent(directions, 2 * len(jumps)))

    yield measure
