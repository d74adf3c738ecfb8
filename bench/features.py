#!/usr/bin/env python3
"""How much of each stock program's language does a campaign with no configuration reach?

Prints a Markdown table with a row for each program of features.toml and a column for each
strategy. A feature counts if an input in queue/, which a fresh process accepts, uses it as syntax.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fuzzers

HERE = Path(__file__).resolve().parent
DEFAULT_KEYWORD = r"(?<!\\)\b{}\b"
# Many lexers take any such byte for a letter, which makes the word beside it part of a name.
WHOLE_WORD = r"(?<![\x80-\xff]){}(?![\x80-\xff])"
ALL = "all"
MATCHES_TRIED = 600  # for one feature, shortest inputs first
GOOD_SHARE = 0.8


@dataclass
class Feature:
    name: str
    pattern: re.Pattern[bytes]
    spoiler: bytes


@dataclass
class Program:
    name: str
    command: list[str]
    features: list[Feature]
    unless: re.Pattern[bytes] | None
    silent: bool
    extra: bool


@dataclass
class Result:
    runs: int
    kept: int
    missed: list[str]
    furthest: str  # for a program without features


@dataclass
class Contestant:
    label: str
    options: list[str]


def read_features(entry: dict[str, Any]) -> list[Feature]:
    keyword = entry.get("keyword", DEFAULT_KEYWORD).replace("{}", WHOLE_WORD)
    rules = {word: keyword.replace("{}", re.escape(word))
             for word in entry.get("keywords", "").split()}
    features = []
    for name, rule in (rules | entry.get("features", {})).items():
        pattern, spoiler = rule if isinstance(rule, list) else (rule, entry["spoiler"])
        features.append(Feature(name, re.compile(pattern.encode()), spoiler.encode()))
    return features


def read_programs(path: Path, build: Path) -> dict[str, Program]:
    entries = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    return {
        name: Program(
            name,
            [word.replace("{build}", str(build)) for word in entry["command"]],
            read_features(entries[entry.get("like", name)]),
            re.compile(entry["unless"].encode()) if "unless" in entry else None,
            entry.get("silent", False),
            entry.get("extra", False),
        )
        for name, entry in entries.items()
    }


def accepts(program: Program, data: bytes, folder: Path) -> bool:
    """Asks a fresh process."""
    path = folder / "input"
    path.write_bytes(data)
    command = [str(path) if word == "@@" else word for word in program.command]
    try:
        done = subprocess.run(command, input=b"" if "@@" in program.command else data, cwd=folder,
                              capture_output=True, timeout=5, check=False)
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0 and not (program.silent and done.stderr)


def is_syntax(program: Program, match: re.Match[bytes], spoiler: bytes, folder: Path) -> bool:
    data = match.string
    spans = [match.span(group) for group in range(1, match.re.groups + 1)] or [match.span()]
    return not any(accepts(program, data[:start] + spoiler + data[end:], folder)
                   for start, end in spans) and accepts(program, data, folder)


def is_reached(program: Program, feature: Feature, queue: list[bytes], folder: Path) -> bool:
    matches = [match for data in queue for match in feature.pattern.finditer(data)]
    return any(is_syntax(program, match, feature.spoiler, folder)
               for match in matches[:MATCHES_TRIED])


def describe_furthest(instance: Path) -> str:
    """The longest token is the longest run of fields that the search got the program to read."""
    dictionary = instance / "tokens.dict"
    lines = dictionary.read_text().splitlines() if dictionary.exists() else []
    tokens = [line[line.index('"') + 1:-1].encode().decode("unicode_escape").encode("latin-1")
              for line in lines if line.endswith('"') and "\\x" in line]
    if not tokens:
        return "nothing read"
    longest = max(tokens, key=len)
    return f"{len(longest)} bytes read (`{longest[:12].hex(' ')}`)"


def measure(args: argparse.Namespace, program: Program, contestant: Contestant,
            seed: int) -> Result:
    with tempfile.TemporaryDirectory(prefix="bfuzz-features-") as name:
        folder = Path(name)
        options = ["-s", str(seed), *contestant.options]
        options += ["-E", str(args.runs)] if args.runs else []
        stats = fuzzers.run_bfuzz(args.build, folder / "out", args.seconds, options,
                                  program.command)
        instance = folder / "out" / "default"
        queue = [path.read_bytes() for path in sorted(instance.glob("queue/id:*"))]
        usable = sorted((data for data in queue
                         if not (program.unless and program.unless.search(data))), key=len)
        missed = [feature.name for feature in program.features
                  if not is_reached(program, feature, usable, folder)]
        furthest = "" if program.features or queue else describe_furthest(instance)
        return Result(int(stats["execs_done"]), len(queue), missed, furthest)


def reached(program: Program, results: list[Result]) -> float:
    return len(program.features) - sum(len(result.missed) for result in results) / len(results)


def format_cell(program: Program, results: list[Result]) -> str:
    runs = sum(result.runs for result in results) // len(results)
    kept = sum(result.kept for result in results) // len(results)
    effort = f"{kept:,} kept, {runs:,} runs"
    if not program.features:
        return effort if kept else f"{results[0].furthest}; {effort}"
    return f"**{reached(program, results):.3g}/{len(program.features)}** ({effort})"


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_table(args: argparse.Namespace, programs: list[Program],
                contestants: list[Contestant]) -> None:
    print_row(["Program", *(each.label for each in contestants),
               f"Missed by {contestants[0].label}"])
    print_row(["---"] * (len(contestants) + 2))
    scores: list[list[tuple[float, int]]] = [[] for _ in contestants]
    for program in programs:
        row = [[measure(args, program, each, seed) for seed in range(1, args.seeds + 1)]
               for each in contestants]
        missed = dict.fromkeys(name for result in row[0] for name in result.missed)
        print_row([program.name, *(format_cell(program, cell) for cell in row), " ".join(missed)])
        for column, cell in zip(scores, row):
            if program.features:
                column.append((reached(program, cell), len(program.features)))
    print_row(["All features", *(f"{sum(got for got, _ in column):.4g}/"
                                 f"{sum(total for _, total in column)}" for column in scores), ""])
    print_row([f"Programs at {GOOD_SHARE:.0%}",
               *(f"{sum(got >= GOOD_SHARE * total for got, total in column)}/{len(column)}"
                 for column in scores), ""])


def parse_arguments() -> argparse.Namespace:
    def names(text: str) -> list[str]:
        return text.split(",")

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", help="build folder")
    parser.add_argument("--data", type=Path, default=HERE / "features.toml",
                        help="the programs and their features")
    parser.add_argument("--seconds", type=int, default=60, help="for each campaign (default: 60)")
    parser.add_argument("--runs", type=int, help="end each campaign after this many runs too")
    parser.add_argument("--seeds", type=int, default=1, help="campaigns to average (default: 1)")
    parser.add_argument("--programs", type=names, help=f"with commas between, or {ALL} "
                        "(default: those not marked extra)")
    parser.add_argument("--strategies", type=names, default="auto,black-box,paper,random",
                        help="with commas between (default: auto,black-box,paper,random)")
    parser.add_argument("--disable-moves", action="append", default=[], metavar="MOVES",
                        help="add a column for auto without these moves; may be repeated")
    args = parser.parse_args()
    args.build = args.build.resolve()
    if args.seconds < 1 or args.seeds < 1:
        parser.error("--seconds and --seeds must be at least 1")
    if not (args.build / "bfuzz").is_file():
        parser.error(f"{args.build} has no bfuzz; build it, or give --build")
    return args


def main() -> None:
    args = parse_arguments()
    known = read_programs(args.data, args.build)
    programs = []
    usual = [name for name, program in known.items() if not program.extra]
    for name in known if args.programs == [ALL] else args.programs or usual:
        if name not in known:
            sys.exit(f"there is no program called {name}; there are {', '.join(known)}")
        if shutil.which(known[name].command[0]):
            programs.append(known[name])
        else:
            print(f"leaving out {name}: {known[name].command[0]} is not installed", file=sys.stderr)
    contestants = [Contestant(name, fuzzers.strategy_options(name)) for name in args.strategies]
    base = ["--black-box"] if args.strategies[:1] == ["black-box"] else []
    contestants += [Contestant(f"no {moves}", [*base, "--disable-moves", moves])
                    for moves in args.disable_moves]
    print_table(args, programs, contestants)
    limit = f"{args.seconds} s" + (f" or {args.runs:,} runs" if args.runs else "")
    print(f"\n{limit} a campaign, mean of {args.seeds}. {fuzzers.describe_machine()}.")


if __name__ == "__main__":
    main()
