#!/usr/bin/env python3
"""How fast are the executors, beside each other and beside AFL++ and libFuzzer, and are they exact?

Each figure is real runs a second of a whole campaign with the default strategy. Contestants take
turns within each trial, so that a change in the machine's load falls on all of them.
"""

import argparse
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import features
import fuzzers
from fuzzers import ROOT, markdown_table, progress

SLOW_STARTERS = ("jq", "python")
Contestant = Callable[[Path], float]  # runs a second, given a folder to make


def rate_of(stats: fuzzers.Stats) -> float:
    return float(stats["execs_per_sec"])


def bfuzz_rate(args: argparse.Namespace, executor: str, target: list[str], output: Path,
               workers: int = 1, strategy: str = "auto") -> float:
    options = ["--executor", executor, "-j", str(workers), *fuzzers.strategy_options(strategy)]
    stats = fuzzers.run_bfuzz(args.build, output, args.seconds, options, target, workers)
    return int(stats["execs_done"]) / int(args.seconds)


def afl_rate(args: argparse.Namespace, program: Path, output: Path) -> float:
    return rate_of(fuzzers.run_afl(output, args.seconds, [], [str(program)]))


def libfuzzer_rate(args: argparse.Namespace, program: Path, output: Path) -> float:
    log = fuzzers.run([*fuzzers.on_cores(1), str(program), f"-max_total_time={args.seconds}",
                       f"-artifact_prefix={output}-", "-print_final_stats=1"])
    return float(re.findall(r"average_exec_per_sec: *(\d+)", log)[-1])


def race(args: argparse.Namespace, title: str,
         contestants: dict[str, Contestant]) -> dict[str, float]:
    """The median rate of each contestant."""
    rates: dict[str, list[float]] = {name: [] for name in contestants}
    for trial in range(args.trials):
        for name, contestant in contestants.items():
            with tempfile.TemporaryDirectory(prefix="bfuzz-speed-") as folder:
                rates[name].append(contestant(Path(folder) / "out"))
            progress(f"{title}, trial {trial + 1}, {name}: {rates[name][-1]:,.0f} runs/s")
    return {name: statistics.median(each) for name, each in rates.items()}


def ratio_table(races: dict[str, dict[str, float]], ratios: list[tuple[str, str]]) -> str:
    rows = [[f"{name}, runs/s", *(f"{rates[name]:,.0f}" for rates in races.values())]
            for name in next(iter(races.values()))]
    rows += [[f"**{a} / {b}**", *(f"**{rates[a] / rates[b]:,.2f}**" for rates in races.values())]
             for a, b in ratios]
    return markdown_table(["", *races], rows)


def compare_executors(args: argparse.Namespace) -> str:
    contestants: dict[str, Contestant] = {name: partial(bfuzz_rate, args, name, ["json_verify"])
                                          for name in ("spawn", "fork", "persistent")}
    return ratio_table({"json_verify": race(args, "json_verify", contestants)},
                       [("fork", "spawn"), ("persistent", "fork")])


def race_peers(args: argparse.Namespace, subject: str, folder: Path) -> dict[str, float]:
    def build(name: str, compiler: list[str], entry: str) -> Path:
        return fuzzers.compile_subject(subject, [*compiler, "-O2"], ROOT / entry, folder / name)

    forking = build("forking", ["afl-clang-fast"], "subjects/main.c")
    looping = build("looping", ["afl-clang-fast", "-fsanitize=fuzzer"], "bench/harness.c")
    linked = build("linked", ["clang", "-fsanitize=fuzzer"], "bench/harness.c")
    plain = [str(args.build / "subjects" / subject)]
    return race(args, subject, {
        "AFL++ fork server": partial(afl_rate, args, forking),
        "fork": partial(bfuzz_rate, args, "fork", plain),
        "AFL++ persistent": partial(afl_rate, args, looping),
        "persistent": partial(bfuzz_rate, args, "persistent", plain),
        "black-box": partial(bfuzz_rate, args, "persistent", plain, strategy="black-box"),
        "libFuzzer": partial(libfuzzer_rate, args, linked),
    })


def compare_peers(args: argparse.Namespace) -> str:
    with tempfile.TemporaryDirectory(prefix="bfuzz-speed-") as folder:
        races = {subject: race_peers(args, subject, Path(folder)) for subject in ("json", "tinyc")}
    return ratio_table(races, [("fork", "AFL++ fork server"), ("persistent", "AFL++ fork server"),
                               ("persistent", "AFL++ persistent"), ("persistent", "libFuzzer"),
                               ("persistent", "black-box")])


def stock_programs(args: argparse.Namespace) -> dict[str, list[str]]:
    programs = features.read_programs(ROOT / "bench" / "features.toml", args.build)
    return {name: program.command for name, program in programs.items()
            if program.features and not program.extra}


def compare_workers(args: argparse.Namespace) -> str:
    contestants: dict[str, Contestant] = {
        f"-j {count}": partial(bfuzz_rate, args, "auto", ["json_verify"], workers=count)
        for count in (1, 2)}
    return ratio_table({"json_verify": race(args, "json_verify", contestants)}, [("-j 2", "-j 1")])


def build_rate(args: argparse.Namespace, build: Path, options: list[str], target: list[str],
               output: Path) -> float:
    stats = fuzzers.run_bfuzz(build, output, args.seconds, options, target)
    return int(stats["execs_done"]) / int(args.seconds)


def compare_crash_checks(args: argparse.Namespace) -> str:
    setups = {"default": (args.build, []),
              "no checks": (args.build, ["--guard", "none", "--signals-only"]),
              "--guard all": (args.build, ["--guard", "all"])}
    if args.against:
        setups["other build"] = (args.against.resolve(), [])
    targets = {"json": [str(args.build / "subjects" / "json")], "luac": ["luac5.4", "-p", "@@"]}
    races = {title: race(args, title, {name: partial(build_rate, args, build, options, target)
                                       for name, (build, options) in setups.items()})
             for title, target in targets.items()}
    return ratio_table(races, [("default", name) for name in setups if name != "default"])


def real_programs(args: argparse.Namespace, folder: Path) -> dict[str, tuple[list[str], list[str]]]:
    """Options and a command for each kind of program that is slow to start, to end or to copy."""
    known = features.read_programs(ROOT / "bench" / "slow_features.toml", args.build)
    static = fuzzers.compile_subject("tinyc", ["gcc", "-O2", "-static"],
                                     ROOT / "subjects" / "main.c", folder / "tinyc")
    programs: dict[str, tuple[list[str], list[str]]] = {
        "ast.parse": ([], known["python"].command),
        "json.tool": ([], stock_programs(args)["python"]),
        "nasm": ([], ["nasm", "-o", "out.bin", "@@"]),
        "z3": ([], ["z3", "-smt2", "-T:1", "@@"]),
        "static-tinyc": ([], [str(static)]),
        "tinyc": ([], [str(args.build / "subjects" / "tinyc")]),
        "tomljson": ([], known["toml"].command),
        "jq": ([], known["jq"].command),
        "node": (["-e", "js"], ["node", "--check", "@@"]),
        "javac": (["-e", "java"], ["javac", "-proc:only", "@@"]),
        "json": (["--black-box"], [str(args.build / "subjects" / "json")]),
    }
    return {name: each for name, each in programs.items()
            if shutil.which(each[1][0]) and name in (args.programs or programs)}


def options_known_to(build: Path, options: list[str]) -> list[str]:
    """A build from before --black-box has no other method."""
    manual = fuzzers.run([str(build / "bfuzz"), "run", "--help"])
    return [word for word in options if word != "--black-box" or word in manual]


def compare_programs(args: argparse.Namespace) -> str:
    builds = [args.build, *([args.against.resolve()] if args.against else [])]
    rows = []
    with tempfile.TemporaryDirectory(prefix="bfuzz-speed-") as folder:
        for title, (options, target) in real_programs(args, Path(folder)).items():
            own, *others = race(args, title, {
                f"build {place + 1}":
                    partial(build_rate, args, build, options_known_to(build, options), target)
                for place, build in enumerate(builds)}).values()
            rows.append([title, f"{own:,.0f}"])
            for other in others:
                rows[-1] += [f"{other:,.0f}", f"{own / other:,.2f}" if other else "no runs"]
    return markdown_table(["Program", "Runs/s", *(["Other build", "Ratio"] * len(builds[1:]))],
                          rows)


def check_agreement(args: argparse.Namespace) -> str:
    rows = []
    for name, command in stock_programs(args).items():
        progress(f"agreement on {name}")
        count = max(1, args.inputs // 10) if name in SLOW_STARTERS else args.inputs
        with tempfile.TemporaryDirectory(prefix="bfuzz-speed-") as folder:
            stats = fuzzers.run_bfuzz(args.build, Path(folder), args.seconds, [], command)
            found = fuzzers.parse_stats(fuzzers.run(
                [*fuzzers.on_cores(1), str(args.build / "bench" / "agreement"), str(count),
                 f"{folder}/default/queue", *command]))
        executors = dict.fromkeys([stats["target_mode"], found["executor"]])
        counts = (int(found[key])
                  for key in ("inputs", "deferred", "varying", "differing", "ending_otherwise"))
        rows.append([name, ", then ".join(executors), f"{rate_of(stats):,.0f}",
                     *(f"{count:,}" for count in counts)])
    return markdown_table(["Program", "Executor", "Runs/s", "Inputs compared", "Handed to fork",
                           "Output varies by itself", "Responses that differ",
                           "Statuses that differ"], rows)


def footprint(pid: int) -> tuple[float, int]:
    """A process's resident megabytes and descriptors."""
    resident = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(resident[1]) / 1024 if resident else 0, len(list(Path(f"/proc/{pid}/fd").iterdir()))


def descendants(pid: int) -> list[int]:
    children = [int(child) for task in Path(f"/proc/{pid}/task").iterdir()
                for child in (task / "children").read_text().split()]
    return children + [each for child in children for each in descendants(child)]


def snapshot_row(pid: int) -> list[str]:
    while True:
        try:
            helpers = [footprint(each) for each in descendants(pid)]
            break
        except (FileNotFoundError, ProcessLookupError):
            footprint(pid)  # a sample's process ended meanwhile; this raises if the campaign did
    memory, descriptors = footprint(pid)
    return [f"{memory:.0f}", str(descriptors), f"{max(each[0] for each in helpers):.0f}",
            str(max(each[1] for each in helpers))]


def recent_rate(output: Path, seconds: int) -> float:
    lines = (output / "default" / "plot_data").read_text().splitlines()[1:]
    points = [(0.0, 0)] + [(float(row[0]), int(row[11])) for row in
                           (line.split(", ") for line in lines)]
    start = next(point for point in points if point[0] >= points[-1][0] - seconds)
    return float(points[-1][1] - start[1]) / max(points[-1][0] - start[0], 1)


def check_endurance(args: argparse.Namespace) -> str:
    window = max(1, args.long_seconds // 10)
    rows = []
    with tempfile.TemporaryDirectory(prefix="bfuzz-speed-") as folder:
        command = fuzzers.bfuzz_command(args.build, Path(folder), args.long_seconds + 2, [],
                                        ["json_verify"])
        with subprocess.Popen(command, stderr=subprocess.DEVNULL,
                              stdout=subprocess.DEVNULL) as campaign:
            began = time.monotonic()
            for moment in (window, args.long_seconds // 2, args.long_seconds):
                progress(f"endurance: waiting for second {moment}")
                time.sleep(max(0, began + moment + 1 - time.monotonic()))
                rows.append([f"{moment} s", f"{recent_rate(Path(folder), window):,.0f}",
                             *snapshot_row(campaign.pid)])
    return markdown_table(["After", f"Runs/s, last {window} s", "Controller, MB", "Its descriptors",
                           "Largest child, MB", "Most descriptors in a child"], rows)


SECTIONS = {
    "executors": compare_executors,
    "peers": compare_peers,
    "programs": compare_programs,
    "workers": compare_workers,
    "crash-checks": compare_crash_checks,
    "agreement": check_agreement,
    "endurance": check_endurance,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION",
                        help=f"any of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="build folder")
    parser.add_argument("--against", type=Path, metavar="BUILD",
                        help="another build folder, to run beside this one in programs and "
                        "crash-checks")
    parser.add_argument("--programs", type=lambda text: text.split(","),
                        help="for the section of that name, with commas between (default: all)")
    parser.add_argument("--seconds", type=int, default=10, help="for each campaign (default: 10)")
    parser.add_argument("--trials", type=int, default=3, help="for each median (default: 3)")
    parser.add_argument("--inputs", type=int, default=10000,
                        help="to compare on each program; a tenth on slow ones (default: 10000)")
    parser.add_argument("--long-seconds", type=int, default=600,
                        help="for the endurance campaign (default: 600)")
    args = parser.parse_args()
    args.build = args.build.resolve()
    if min(args.seconds, args.trials, args.inputs, args.long_seconds) < 1:
        parser.error("every number must be at least 1")
    if unknown := [name for name in args.sections if name not in SECTIONS]:
        parser.error(f"there is no section called {unknown[0]}")
    if not shutil.which(args.build / "bfuzz"):
        parser.error(f"{args.build / 'bfuzz'} is missing; run ./dev build, or give --build")

    print(f"{fuzzers.describe_machine()}; medians of {args.trials} campaigns of {args.seconds} s")
    for name in args.sections or SECTIONS:
        print(f"\n## {name}\n\n{SECTIONS[name](args)}", end="", flush=True)


if __name__ == "__main__":
    main()
