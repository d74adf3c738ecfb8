#!/usr/bin/env python3
"""How deep into twelve stock programs does a campaign with no seeds and no options get?

Counts, with `bfuzz coverage`, the basic blocks that the inputs in queue/ with exit status 0 reach
beyond the empty input's, in the program and the library that parses for it. Prints Markdown tables.
With --invented, counts the kinds of record that it makes for two silent formats instead.
"""

import argparse
import os
import queue
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import fuzzers

TEXT_SECONDS = 30
BINARY_SECONDS = 60
DISK_CAP = "16M"  # only queue/ is measured
POLL_SECONDS = 0.1
INVENTED = ["ferry", "kiln"]
INVENTED_SECONDS = 30
OWN = "bfuzz"
BLACK_BOX = "black-box"
WITH_SAMPLES = "with-samples"


@dataclass(frozen=True)
class Program:
    command: str
    is_text: bool
    library: str | None = None

    @property
    def name(self) -> str:
        return self.command.split()[0]


PROGRAMS = [
    Program("luac5.4 -p @@", True),
    Program("xmllint --noout --nonet @@", True, "libxml2"),
    Program("serdi -i turtle @@", True, "libserd"),
    Program("glpsol --check -m @@", True, "libglpk"),
    Program("mrbc -c @@", True),
    Program("sassc -s", True, "libsass"),
    Program("giftext @@", False, "libgif"),
    Program("readelf -a @@", False),
    Program("wasm-validate @@", False),
    Program("pngcheck @@", False),
    Program("djpeg @@", False, "libjpeg"),
    Program("unzip -P x -t @@", False),
]


@dataclass(frozen=True)
class Contestant:
    name: str
    path: Path  # a bfuzz binary, or a folder of saved corpora
    options: tuple[str, ...] = ()
    is_saved: bool = False
    samples: Path | None = None  # with a subfolder for each program


@dataclass(frozen=True)
class Trial:
    program: Program
    contestant: Contestant
    seed: int


@dataclass
class Result:
    blocks: int
    inputs: int
    adding: int
    runs: int | None = None  # these two are unknown for a saved corpus
    peak_mb: float | None = None


Results = dict[tuple[Program, Contestant], list[Result]]


def count_blocks(build: Path, program: Program, corpus: Path, pinned: list[str]) -> Result:
    path = Path(shutil.which(program.name) or program.name).resolve()
    observed = [str(path), *([program.library] if program.library else [])]
    figures = fuzzers.parse_stats(fuzzers.run(
        [*pinned, str(build / "bfuzz"), "coverage", "--adapter=exit",
         *(f"--observe={name}" for name in observed), str(corpus), "--", *program.command.split()]))
    return Result(int(figures["valid_beyond_empty"]), int(figures["inputs"]),
                  int(figures["inputs_adding"]))


def run_for_peak_mb(command: list[str], log: Path) -> float:
    """Reads the peak from /proc, since that of wait4 takes in the target's too."""
    peak_kb = 0
    with log.open("wb") as output, subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text(errors="replace")
            if found := re.search(r"^VmHWM:\s*(\d+)", status, re.MULTILINE):
                peak_kb = max(peak_kb, int(found[1]))
            time.sleep(POLL_SECONDS)
    if process.returncode not in (0, fuzzers.NOTHING_FOUND):
        sys.exit(f"{' '.join(command)} ended with status {process.returncode}:\n"
                 f"{log.read_text(errors='replace')[-2000:]}")
    return peak_kb * 1024 / 1e6


def seconds_for(args: argparse.Namespace, is_text: bool) -> int:
    return int(args.seconds or (TEXT_SECONDS if is_text else BINARY_SECONDS))


def measure(args: argparse.Namespace, trial: Trial, core: int) -> Result:
    program, contestant = trial.program, trial.contestant
    pinned = ["taskset", "-c", str(core)]
    if contestant.is_saved:
        return count_blocks(args.build, program, contestant.path / program.name, pinned)
    with tempfile.TemporaryDirectory(prefix="bfuzz-depth-") as scratch:
        output = (args.keep or Path(scratch)) / f"{contestant.name}-{program.name}-{trial.seed}"
        if output.exists():
            sys.exit(f"{output} exists, and would be resumed; give --keep another folder")
        output.mkdir(parents=True)
        samples = ["-i", str(contestant.samples / program.name)] if contestant.samples else []
        peak_mb = run_for_peak_mb(
            [*pinned, str(contestant.path), "run", "-o", str(output), "-s", str(trial.seed),
             "-V", str(seconds_for(args, program.is_text)), "--disk-cap", DISK_CAP,
             *contestant.options, *samples, "--", *program.command.split()], output / "log")
        result = count_blocks(args.build, program, output / "default" / "queue", pinned)
        result.runs = int(fuzzers.read_stats(output)["execs_done"])
        result.peak_mb = peak_mb
    return result


def list_trials(programs: list[Program], contestants: list[Contestant], seeds: int) -> list[Trial]:
    """The contestants take turns, so that a slow spell of the machine falls on all alike."""
    def takes_part(each: Contestant, program: Program, seed: int) -> bool:
        folder = each.path if each.is_saved else each.samples
        return (not folder or (folder / program.name).is_dir()) and (seed == 1 or not each.is_saved)

    return [Trial(program, each, seed)
            for program in programs for seed in range(1, seeds + 1) for each in contestants
            if takes_part(each, program, seed)]


def tell_of(trial: Trial, result: Result) -> None:
    campaign = "" if result.runs is None else \
        f"; seed {trial.seed}, {result.runs:,} runs, {result.peak_mb:.0f} MB"
    fuzzers.progress(f"{trial.program.name}, {trial.contestant.name}: {result.blocks:,} blocks; "
                     f"{result.adding:,} of {result.inputs:,} inputs add one{campaign}")


def run_trials(args: argparse.Namespace, trials: list[Trial]) -> Results:
    free_cores: queue.Queue[int] = queue.Queue()
    for core in sorted(os.sched_getaffinity(0))[-args.jobs:]:
        free_cores.put(core)

    def on_a_free_core(trial: Trial) -> Result:
        core = free_cores.get()
        try:
            result = measure(args, trial, core)
        finally:
            free_cores.put(core)
        tell_of(trial, result)
        return result

    results: Results = defaultdict(list)
    with ThreadPoolExecutor(args.jobs) as pool:
        for trial, result in zip(trials, pool.map(on_a_free_core, trials)):
            results[trial.program, trial.contestant].append(result)
    return results


def median_and_range(values: list[float], form: str) -> str:
    if not values:
        return ""
    median, least, most = (format(value, form) for value in
                           (statistics.median(values), min(values), max(values)))
    return median if least == most else f"{median} ({least} to {most})"


def figure_table(results: Results, programs: list[Program], contestants: list[Contestant],
                 figure: Callable[[Result], float | None], form: str) -> str:
    def cell(trials: list[Result]) -> str:
        return median_and_range([each for each in map(figure, trials) if each is not None], form)

    return fuzzers.markdown_table(
        ["Program", *(each.name for each in contestants)],
        [[program.name, *(cell(results[program, each]) for each in contestants)]
         for program in programs])


def ratio_table(results: Results, programs: list[Program], contestants: list[Contestant]) -> str:
    """A ratio to no blocks, or to no corpus, is left blank, and so is a mean that would need it."""
    def ratio(program: Program, other: Contestant) -> float | None:
        ours, theirs = ([result.blocks for result in results[program, each]]
                        for each in (contestants[0], other))
        if not ours or not theirs or statistics.median(theirs) == 0:
            return None
        return statistics.median(ours) / statistics.median(theirs)

    def text_mean(other: Contestant) -> float | None:
        ratios = [ratio(program, other) for program in programs if program.is_text]
        known = [each for each in ratios if each is not None]
        if not known or len(known) < len(ratios):
            return None
        return statistics.geometric_mean(known) if all(known) else 0

    def cell(value: float | None) -> str:
        return "" if value is None else f"{value:.2f}x"

    others = contestants[1:]
    return fuzzers.markdown_table(
        ["Program", *(f"against {each.name}" for each in others)],
        [*([program.name, *(cell(ratio(program, each)) for each in others)]
           for program in programs),
         ["Geometric mean, text programs", *(cell(text_mean(each)) for each in others)]])


def print_tables(results: Results, programs: list[Program], contestants: list[Contestant]) -> None:
    def show(title: str, columns: list[Contestant], figure: Callable[[Result], float | None],
             form: str = ",.0f") -> None:
        if columns:
            print(f"### {title}\n\n{figure_table(results, programs, columns, figure, form)}")

    live = [each for each in contestants if not each.is_saved]
    show("Blocks that valid inputs reach, beyond the empty input's", contestants,
         lambda result: result.blocks)
    if len(contestants) > 1:
        print(f"### Ratios of {contestants[0].name}'s median blocks\n\n"
              f"{ratio_table(results, programs, contestants)}")
    show("Share of the queue that adds a block", contestants,
         lambda result: result.adding / result.inputs if result.inputs else None, ".0%")
    show("Runs", live, lambda result: result.runs)
    show("The controller's peak memory, MB", live, lambda result: result.peak_mb)


def time_kinds(args: argparse.Namespace, checker: Path, seed: int) -> dict[str, float]:
    """The second at which each kind of record first came in a valid input."""
    seconds: dict[str, float] = {}
    with tempfile.TemporaryDirectory(prefix="bfuzz-depth-") as scratch:
        fuzzers.run_bfuzz(args.build, Path(scratch), args.seconds or INVENTED_SECONDS,
                          ["-s", str(seed), "--disk-cap", DISK_CAP], [str(checker)])
        for path in sorted(Path(scratch, "default", "queue").glob("id:*")):
            fields = dict(field.split(":", 1) for field in path.name.split(","))
            done = subprocess.run([checker, "--kinds"], input=path.read_bytes(),
                                  stdout=subprocess.PIPE, check=False)
            for kind in done.stdout.decode().split():
                seconds.setdefault(kind, int(fields["time"]) / 1000)
    return seconds


def print_invented(args: argparse.Namespace) -> None:
    def row(name: str) -> list[str]:
        found = [time_kinds(args, args.build / "bench" / name, seed)
                 for seed in range(1, args.seeds + 1)]
        return [name, ", ".join(str(len(each)) for each in found),
                ", ".join(f"{max(each.values()):.1f}" if each else "none" for each in found)]

    print(fuzzers.markdown_table(["Format", "Kinds of 7", "The last came after, s"],
                                 [row(name) for name in INVENTED]))
    print(f"{args.seconds or INVENTED_SECONDS} s a campaign. {fuzzers.describe_machine()}.")


def other_binary(text: str) -> Contestant:
    name, _, path = text.partition("=")
    if not re.fullmatch(r"[\w.+-]+", name) or not shutil.which(os.path.abspath(path)):
        raise argparse.ArgumentTypeError(f"'{text}' is not a plain name, = and a program's path")
    return Contestant(name, Path(path).resolve())


def saved_corpora(text: str) -> Contestant:
    folder = Path(text).resolve()
    if not any((folder / program.name).is_dir() for program in PROGRAMS):
        raise argparse.ArgumentTypeError(
            f"{text} has no subfolder named after a program, such as {PROGRAMS[0].name}")
    return Contestant(folder.name, folder, is_saved=True)


def parse_arguments() -> argparse.Namespace:
    def names(text: str) -> list[str]:
        return list(dict.fromkeys(text.split(",")))

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=fuzzers.ROOT / "build", help="build folder")
    parser.add_argument("--programs", type=names, help="with commas between, or text or binary "
                        f"(default: {','.join(program.name for program in PROGRAMS)})")
    parser.add_argument("--contestants", type=names, help="with commas between; ratios are those "
                        f"of the first (default: {OWN},{BLACK_BOX} and all that are added)")
    parser.add_argument("--against", type=other_binary, action="append", default=[],
                        metavar="NAME=PATH", help="add another bfuzz binary; may be repeated")
    parser.add_argument("--saved", type=saved_corpora, action="append", default=[],
                        metavar="FOLDER", help="add the inputs in FOLDER/PROGRAM; may be repeated")
    parser.add_argument("--samples", type=saved_corpora, metavar="FOLDER",
                        help=f"add {WITH_SAMPLES}, which is bfuzz with -i FOLDER/PROGRAM")
    parser.add_argument("--seconds", type=int, help="for each campaign (default: "
                        f"{TEXT_SECONDS} for a text format, {BINARY_SECONDS} for a binary one)")
    parser.add_argument("--seeds", type=int, default=3, help="campaigns for a median (default: 3)")
    parser.add_argument("--jobs", type=int, default=1,
                        help="campaigns at once, each on its own core (default: 1)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the campaigns here")
    parser.add_argument("--invented", action="store_true",
                        help=f"measure {' and '.join(INVENTED)} instead, with bfuzz alone")
    args = parser.parse_args()
    args.build = args.build.resolve()
    if args.seeds < 1 or (args.seconds is not None and args.seconds < 1):
        parser.error("--seconds and --seeds must be at least 1")
    if not 1 <= args.jobs <= len(os.sched_getaffinity(0)):
        parser.error(f"--jobs must be from 1 to {len(os.sched_getaffinity(0))}, the cores at hand")
    if not (args.build / "bfuzz").is_file():
        parser.error(f"{args.build} has no bfuzz; build it, or give --build")
    return args


def choose_programs(names: list[str] | None) -> list[Program]:
    known = {program.name: [program] for program in PROGRAMS}
    known["text"] = [program for program in PROGRAMS if program.is_text]
    known["binary"] = [program for program in PROGRAMS if not program.is_text]
    if unknown := [name for name in names or [] if name not in known]:
        sys.exit(f"there is no program called {unknown[0]}; there are {', '.join(known)}")
    programs = [program for name in names or ["text", "binary"] for program in known[name]]
    if missing := [program.name for program in programs if not shutil.which(program.name)]:
        sys.exit(f"not installed: {', '.join(missing)}; ./dev bench depth installs them")
    return list(dict.fromkeys(programs))


def choose_contestants(args: argparse.Namespace) -> list[Contestant]:
    own = args.build / "bfuzz"
    offered = [Contestant(OWN, own), Contestant(BLACK_BOX, own, ("--black-box",)),
               *args.against, *args.saved]
    if args.samples:
        offered.append(Contestant(WITH_SAMPLES, own, samples=args.samples.path))
    known = {each.name: each for each in offered}
    if len(known) < len(offered):
        sys.exit(f"two contestants have one name: {', '.join(each.name for each in offered)}")
    if unknown := [name for name in args.contestants or [] if name not in known]:
        sys.exit(f"there is no contestant called {unknown[0]}; there are {', '.join(known)}")
    return [known[name] for name in args.contestants or known]


def main() -> None:
    args = parse_arguments()
    if args.invented:
        print_invented(args)
        return
    programs = choose_programs(args.programs)
    contestants = choose_contestants(args)
    results = run_trials(args, list_trials(programs, contestants, args.seeds))
    print_tables(results, programs, contestants)
    print(f"Medians and ranges of {args.seeds}. {seconds_for(args, True)} s a campaign for text "
          f"formats and {seconds_for(args, False)} s for binary ones, {args.jobs} at a time. "
          f"{fuzzers.describe_machine()}.")


if __name__ == "__main__":
    main()
