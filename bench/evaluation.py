#!/usr/bin/env python3
"""Repeat the evaluation of "Fuzzing with Fast Failure Feedback": its Tables 2 and 3, and Figure 6.

Writes report.md, results.csv, coverage.csv and coverage.svg, and prints the report.
"""

import argparse
import os
import shutil
import sys
from pathlib import Path

import fuzzers
from fuzzers import ROOT, progress
from paper import report, saved, subjects, trials
from paper.report import Row
from paper.subjects import Subject

CONTESTANTS = {"auto": "bfuzz, observed", "black-box": "bfuzz, black-box", "paper": "bfuzz, paper",
               "random": "bfuzz, random", "afl": "AFL++ with CmpLog"}


def describe(trial: trials.Trial | None) -> str:
    if not trial:
        return "left out, since there is no build for it"
    return f"{trial.final.branches:.1f}% of branches, {trial.valid:,} valid inputs"


def run_live(args: argparse.Namespace, chosen: list[Subject]) -> list[Row]:
    rows = {name: Row(f"{CONTESTANTS[name]}, {args.seconds} s", report.LIVE, {})
            for name in args.contestants}
    plan = [(seed, subject, name) for seed in range(1, args.trials + 1) for subject in chosen
            for name in args.contestants]
    for done, (seed, subject, name) in enumerate(plan, 1):
        trial = trials.run_afl(args.build, subject, args.seconds, seed) if name == "afl" \
            else trials.run_bfuzz(args.build, subject, name, args.seconds, seed)
        if trial:
            rows[name].trials.setdefault(subject.name, []).append(trial)
        progress(f"[{done}/{len(plan)}] {subject.name}, {name}, seed {seed}: {describe(trial)}")
    return [row for row in rows.values() if row.trials]


def replay_saved(args: argparse.Namespace, chosen: list[Subject], folder: Path) -> Row:
    row = Row(ascii(folder.resolve().name)[1:-1].replace("|", "/"), report.REPLAYED, {})
    for subject in chosen:
        inputs = saved.read_tool_folder(folder, subject.aliases)
        if inputs is not None:
            row.trials[subject.name] = [trials.replay(args.build, subject, inputs)]
            progress(f"{subject.name}, {row.contestant}: {describe(row.trials[subject.name][0])}")
    if not row.trials:
        sys.exit(f"{folder} has no SUBJECT.jsonl, SUBJECT.txt or SUBJECT/valid_inputs.txt")
    return row


def describe_method(args: argparse.Namespace) -> str:
    def first_line(*command: str) -> str:
        return fuzzers.run(list(command)).splitlines()[0]

    versions = [first_line(str(args.build / "bfuzz"), "--version"),
                first_line("gcov" if args.paper_subjects else "valgrind", "--version")]
    versions += [fuzzers.afl_version()] if "afl" in args.contestants else []
    unit = "the main source file, by gcov" if args.paper_subjects else \
        "the parser's library, in machine code: lines are instructions, and branches are the " \
        "directions of conditional jumps"
    return (f"Live figures are the median and range of {args.trials} trials on one core. Coverage "
            f"is that of {unit}. {fuzzers.describe_machine()}; {'; '.join(versions)}.")


def parse_arguments() -> argparse.Namespace:
    def names(text: str) -> list[str]:
        return [name.strip() for name in text.split(",") if name.strip()]

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="build folder")
    parser.add_argument("--output", type=Path, help="folder (default: BUILD/evaluation)")
    parser.add_argument("--seconds", type=int, default=60, help="for each campaign (default: 60)")
    parser.add_argument("--trials", type=int, default=3, help="with seeds from 1 (default: 3)")
    parser.add_argument("--paper-subjects", type=Path, metavar="FOLDER",
                        help="the authors' examples folder, built (default: the bundled subjects)")
    parser.add_argument("--subjects", type=names, help="with commas between (default: all five)")
    parser.add_argument("--contestants", type=names, default=list(CONTESTANTS),
                        help=f"to run live (default: {','.join(CONTESTANTS)})")
    parser.add_argument("--saved", type=Path, nargs="+", action="extend", default=[],
                        metavar="FOLDER", help="inputs to replay, a folder for each tool")
    args = parser.parse_args()
    args.build = args.build.resolve()
    args.output = args.output or args.build / "evaluation"
    if args.seconds < 1 or args.trials < 1:
        parser.error("--seconds and --trials must be at least 1")
    if unknown := [name for name in args.contestants if name not in CONTESTANTS]:
        parser.error(f"there is no contestant called {unknown[0]}")
    if not args.contestants and not args.saved:
        parser.error("there is nothing to run or replay")
    if args.paper_subjects and "afl" in args.contestants and os.geteuid() == 0:
        parser.error("AFL++ would run mjs scripts unconfined; be another user than root, or leave "
                     "afl out of --contestants")
    for tool in (args.build / "bfuzz", args.build / "bench" / "replay", "gnuplot"):
        if not shutil.which(tool):
            parser.error(f"{tool} is missing; ./dev bench installs and builds what is needed")
    return args


def choose_subjects(args: argparse.Namespace) -> list[Subject]:
    known = subjects.from_paper(args.build, args.paper_subjects.resolve()) \
        if args.paper_subjects else subjects.bundled(args.build)
    for name in args.subjects or []:
        if not any(name in subject.aliases for subject in known):
            sys.exit(f"there is no subject called {name}; there are "
                     + ", ".join(subject.name for subject in known))
    return [subject for subject in known
            if not args.subjects or set(args.subjects) & set(subject.aliases)]


def main() -> None:
    args = parse_arguments()
    chosen = choose_subjects(args)
    method = describe_method(args)
    try:
        args.output.mkdir(parents=True, exist_ok=True)
        # Replays come first, so that a faulty file shows before the long part.
        replayed = [replay_saved(args, chosen, folder) for folder in args.saved]
    except (saved.BadFile, OSError) as error:
        sys.exit(str(error))
    rows = run_live(args, chosen) + replayed
    rows += report.published_rows() if args.paper_subjects else []

    names = [subject.name for subject in chosen]
    text = report.format_markdown(method, names, rows)
    (args.output / "report.md").write_text(text)
    report.write_csv(args.output, names, rows)
    report.write_plot(args.output / "coverage.svg", names, rows, args.seconds)
    print(text, end="")
    progress(f"The report, its CSV files and the plot are in {args.output}")


if __name__ == "__main__":
    main()
