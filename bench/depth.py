#!/usr/bin/env python3
"""How deep into the programs of depth.toml does a campaign with no seeds get?

Counts, with `bfuzz coverage`, the basic blocks that the inputs in queue/ with exit status 0 reach
beyond the empty input's, in the program and the library that parses for it. Prints Markdown tables.
With --invented, counts the kinds of record that it makes for two silent formats instead.
"""

import argparse
import fcntl
import hashlib
import json
import os
import queue
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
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
BINARY = "binary"
DEFAULT_GROUPS = ["text", BINARY]


@dataclass(frozen=True)
class Program:
    name: str
    group: str
    command: tuple[str, ...]
    library: str | None
    options: tuple[str, ...]


def read_programs() -> list[Program]:
    groups = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    return [Program(name, group, tuple(shlex.split(entry["command"])), entry.get("library"),
                    tuple(shlex.split(entry.get("options", ""))))
            for group, entries in groups.items() for name, entry in entries.items()]


PROGRAMS = read_programs()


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


class Uncountable(Exception):
    """The target answered an input otherwise than a fresh process did, which ends observing."""


Results = dict[tuple[Program, Contestant], list[Result]]


def count_blocks(build: Path, program: Program, corpus: Path, pinned: list[str]) -> Result:
    path = Path(shutil.which(program.command[0]) or program.command[0]).resolve()
    observed = [str(path), *([program.library] if program.library else [])]
    output = fuzzers.run(
        [*pinned, str(build / "bfuzz"), "coverage", "--adapter=exit", *program.options,
         *(f"--observe={name}" for name in observed), str(corpus), "--", *program.command],
        allowed=(0, 1))
    figures = fuzzers.parse_stats(output)
    if "disagreed with a fresh process" in output and "inputs" not in figures:
        raise Uncountable(output.strip())
    if "inputs" not in figures:
        sys.exit(f"bfuzz coverage failed on {corpus}:\n{output[-2000:]}")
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


def seconds_for(args: argparse.Namespace, group: str) -> int:
    return int(args.seconds or (BINARY_SECONDS if group == BINARY else TEXT_SECONDS))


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
             "-V", str(seconds_for(args, program.group)), "--disk-cap", DISK_CAP,
             *contestant.options, *program.options, *samples, "--", *program.command],
            output / "log")
        result = count_blocks(args.build, program, output / "default" / "queue", pinned)
        result.runs = int(fuzzers.read_stats(output)["execs_done"])
        result.peak_mb = peak_mb
    return result


def trial_key(args: argparse.Namespace, trial: Trial) -> str:
    """Names a contestant by its binary's contents, so that a rebuilt one is measured anew."""
    program, contestant = trial.program, trial.contestant
    digest = hashlib.sha256(contestant.path.read_bytes()).hexdigest()[:12]
    samples = ["-i", str(contestant.samples)] if contestant.samples else []
    return shlex.join([digest, "-s", str(trial.seed), "-V", str(seconds_for(args, program.group)),
                       *contestant.options, *program.options, *samples, "--", *program.command])


def update_results(path: Path, additions: dict[str, Result]) -> dict[str, Result]:
    """Returns all that the file then holds. Several benchmarks may share it at once."""
    with path.open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        results = {key: Result(**fields) for key, fields in json.loads(file.read() or "{}").items()}
        if additions:
            results |= additions
            file.truncate(0)
            json.dump({key: asdict(result) for key, result in results.items()}, file, indent=1)
    return results


def recall_or_measure(args: argparse.Namespace, trial: Trial, core: int) -> Result:
    if not args.results or trial.contestant.is_saved:
        return measure(args, trial, core)
    key = trial_key(args, trial)
    return (update_results(args.results, {}).get(key)
            or update_results(args.results, {key: measure(args, trial, core)})[key])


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

    def on_a_free_core(trial: Trial) -> Result | None:
        core = free_cores.get()
        try:
            result = recall_or_measure(args, trial, core)
        except Uncountable as cause:
            fuzzers.progress(str(cause))
            print(f"Left out, since it could not be counted: {trial.program.name}, "
                  f"{trial.contestant.name}, seed {trial.seed}.\n")
            return None
        finally:
            free_cores.put(core)
        tell_of(trial, result)
        return result

    results: Results = defaultdict(list)
    with ThreadPoolExecutor(args.jobs) as pool:
        for trial, result in zip(trials, pool.map(on_a_free_core, trials)):
            if result:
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


def median_blocks(results: Results, program: Program, contestant: Contestant) -> float | None:
    blocks = [result.blocks for result in results[program, contestant]]
    return statistics.median(blocks) if blocks else None


def by_group(programs: list[Program]) -> dict[str, list[Program]]:
    groups = defaultdict(list)
    for program in programs:
        groups[program.group].append(program)
    return groups


def valid_table(results: Results, programs: list[Program], contestants: list[Contestant]) -> str:
    def cell(members: list[Program], contestant: Contestant) -> str:
        having = [each for each in members if median_blocks(results, each, contestant)]
        return f"{len(having)} of {len(members)}"

    return fuzzers.markdown_table(
        ["Group", *(each.name for each in contestants)],
        [[group, *(cell(members, each) for each in contestants)]
         for group, members in by_group(programs).items()])


def ratio_table(results: Results, programs: list[Program], contestants: list[Contestant]) -> str:
    """A ratio to no blocks, or to no corpus, is left blank, and left out of its group's mean."""
    def ratio(program: Program, other: Contestant) -> float | None:
        ours, theirs = (median_blocks(results, program, each) for each in (contestants[0], other))
        return ours / theirs if ours is not None and theirs else None

    def ratio_cell(program: Program, other: Contestant) -> str:
        value = ratio(program, other)
        return "" if value is None else f"{value:.2f}x"

    def mean_cell(members: list[Program], other: Contestant) -> str:
        known = [value for each in members if (value := ratio(each, other)) is not None]
        if not known:
            return ""
        mean = statistics.geometric_mean(known) if all(known) else 0
        return f"{mean:.2f}x" + (f" over {len(known)}" if len(known) < len(members) else "")

    others = contestants[1:]
    return fuzzers.markdown_table(
        ["Program", *(f"against {each.name}" for each in others)],
        [*([program.name, *(ratio_cell(program, each) for each in others)] for program in programs),
         *([f"Geometric mean, {group} programs", *(mean_cell(members, each) for each in others)]
           for group, members in by_group(programs).items())])


def print_tables(results: Results, programs: list[Program], contestants: list[Contestant]) -> None:
    def show(title: str, columns: list[Contestant], figure: Callable[[Result], float | None],
             form: str = ",.0f") -> None:
        if columns:
            print(f"### {title}\n\n{figure_table(results, programs, columns, figure, form)}")

    live = [each for each in contestants if not each.is_saved]
    show("Blocks that valid inputs reach, beyond the empty input's", contestants,
         lambda result: result.blocks)
    print("### Programs with a valid input that goes beyond the empty one, in the median campaign"
          f"\n\n{valid_table(results, programs, contestants)}")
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
    parser.add_argument("--programs", type=names, default=DEFAULT_GROUPS,
                        help="programs or groups, with commas between: "
                        f"{', '.join(by_group(PROGRAMS))} (default: {','.join(DEFAULT_GROUPS)})")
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
    parser.add_argument("--results", type=Path, metavar="FILE", help="store each campaign's "
                        "figures in this JSON file, and reuse those of the same binary and options")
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


def choose_programs(names: list[str]) -> list[Program]:
    known = {program.name: [program] for program in PROGRAMS} | by_group(PROGRAMS)
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"there is no program called {unknown[0]}; there are {', '.join(known)}")
    programs = [program for name in names for program in known[name]]
    if missing := [program.name for program in programs if not shutil.which(program.command[0])]:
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
    print(f"Medians and ranges of {args.seeds}. {seconds_for(args, 'text')} s a campaign for text "
          f"formats and {seconds_for(args, BINARY)} s for binary ones, {args.jobs} at a time. "
          f"{fuzzers.describe_machine()}.")


if __name__ == "__main__":
    main()
