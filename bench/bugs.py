"""Count the planted bugs that bfuzz finds in a plain build, and AFL++ in one with ASan."""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import fuzzers

HERE = Path(__file__).resolve().parent
BUGS: dict[str, dict[str, str]] = tomllib.loads((HERE / "bugs.toml").read_text())
RUN_SECONDS = 30
# The shortest statement. From a space, AFL++ seldom gets past the parser.
AFL_SEED = b"1;"


@dataclass
class Programs:
    plain: Path
    sanitized: Path
    naming: Path  # names the bug that an input sets off; no fuzzer sees it


@dataclass
class Outcome:
    name: str
    findings: Counter[str | None]  # by bug; None for those that match none
    hangs: int
    unreproduced: list[str] | None  # None for a fuzzer that prints no commands


def compile_depot(compiler: list[str], output: Path) -> Path:
    output.parent.mkdir()
    fuzzers.run([*compiler, "-O2", "-w", *map(str, sorted(HERE.glob("bugs_*.c"))),
                 "-o", str(output)], settings=fuzzers.AFL_SETTINGS)
    return output


def build(folder: Path) -> Programs:
    return Programs(
        compile_depot(["gcc", "-fstack-protector-strong"], folder / "plain" / "depot"),
        compile_depot(["env", "AFL_USE_ASAN=1", "afl-clang-fast"], folder / "asan" / "depot"),
        compile_depot(["gcc", "-DNAME_BUGS"], folder / "naming" / "depot"))


def run_on(program: Path, text: bytes) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([program], input=text, capture_output=True, timeout=RUN_SECONDS,
                          env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0:symbolize=0"},
                          check=False)


def bug_of(programs: Programs, text: bytes) -> str | None:
    named = re.match(rb"planted: (\w+)", run_on(programs.naming, text).stderr)
    return named[1].decode() if named else None


def check_bugs_are_real(programs: Programs) -> None:
    """A compiler may remove a mistake, and the bug could then be found by nobody."""
    for name, bug in BUGS.items():
        text = bug["input"].encode()
        if bug_of(programs, text) != name:
            sys.exit(f"{bug['input']} does not set off {name}")
        done = run_on(programs.sanitized, text)
        if done.returncode == 0 and b"AddressSanitizer" not in done.stderr:
            sys.exit(f"{name} does no harm in the build with ASan")


def saved_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("id:*"))


def command_crashes(command: str) -> bool:
    """Under strace, since no exit status shows a fault that is caught, or one in a child."""
    with tempfile.TemporaryDirectory() as elsewhere:
        try:
            done = subprocess.run(["strace", "-f", "-e", "trace=none", "sh", "-c", command],
                                  cwd=elsewhere, stdin=subprocess.DEVNULL, capture_output=True,
                                  timeout=RUN_SECONDS, check=False)
        except subprocess.TimeoutExpired:
            return False
    return re.search(rb"--- SIG(SEGV|BUS|ILL|FPE|ABRT) ", done.stderr) is not None


def note_field(note: str, name: str) -> str:
    """The first such line. The target's own output comes later."""
    found = re.search(rf"^{name} *: (.*)$", note, re.MULTILINE)
    return found[1] if found else ""


def unreproduced(programs: Programs, campaign: Path) -> list[str]:
    notes = [path.read_text(errors="surrogateescape") for path in campaign.glob("findings/*")]
    commands = {Path(note_field(note, "input")).name: note_field(note, "reproduce")
                for note in notes}
    return [bug_of(programs, crash.read_bytes()) or crash.name
            for crash in saved_in(campaign / "crashes")
            if not command_crashes(commands.get(crash.name, ""))]


def assess(name: str, programs: Programs, campaign: Path, has_notes: bool) -> Outcome:
    crashes = saved_in(campaign / "crashes")
    return Outcome(name, Counter(bug_of(programs, crash.read_bytes()) for crash in crashes),
                   len(saved_in(campaign / "hangs")),
                   unreproduced(programs, campaign) if has_notes else None)


def run_afl(output: Path, seconds: int, seed: int, program: Path) -> None:
    inputs = output.with_name(output.name + "-seeds")
    inputs.mkdir()
    (inputs / "statement").write_bytes(AFL_SEED)
    fuzzers.run([*fuzzers.on_cores(1), "afl-fuzz", "-i", str(inputs), "-o", str(output),
                 "-V", str(seconds), "-s", str(seed), "--", str(program)],
                settings=fuzzers.AFL_SETTINGS)


def run_campaigns(args: argparse.Namespace, folder: Path) -> list[Outcome]:
    programs = build(folder)
    check_bugs_are_real(programs)
    outcomes = []
    for seed in range(1, args.seeds + 1):
        output = folder / f"bfuzz-{seed}"
        fuzzers.progress(output.name)
        fuzzers.run_bfuzz(args.build, output, args.seconds, ["-s", str(seed)],
                          [str(programs.plain)])
        outcomes.append(assess(f"bfuzz {seed}", programs, output / "default", True))
    for seed in [] if args.without_afl else range(1, args.seeds + 1):
        output = folder / f"afl-{seed}"
        fuzzers.progress(output.name)
        run_afl(output, args.seconds, seed, programs.sanitized)
        outcomes.append(assess(f"AFL++ {seed}", programs, output / "default", False))
    return outcomes


def summary(outcome: Outcome) -> list[str]:
    counts = [count for bug, count in outcome.findings.items() if bug]
    commands = "-" if outcome.unreproduced is None else ", ".join(outcome.unreproduced) or "none"
    return [outcome.name, f"{len(counts)} of {len(BUGS)}", str(sum(n > 1 for n in counts)),
            str(outcome.findings[None]), str(outcome.hangs), commands]


def report(outcomes: list[Outcome]) -> str:
    totals = fuzzers.markdown_table(
        ["Fuzzer and seed", "Bugs found", "Found more than once", "Findings of no bug", "Hangs",
         "Commands that do not crash"], [summary(outcome) for outcome in outcomes])
    each = fuzzers.markdown_table(
        ["Bug", "Kind", *(outcome.name for outcome in outcomes)],
        [[name, bug["kind"], *(str(outcome.findings[name] or "-") for outcome in outcomes)]
         for name, bug in BUGS.items()])
    return f"{totals}\nFindings for each bug:\n\n{each}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=fuzzers.ROOT / "build", help="build folder")
    parser.add_argument("--seconds", type=int, default=60, help="for each campaign (default: 60)")
    parser.add_argument("--seeds", type=int, default=3, help="campaigns of each (default: 3)")
    parser.add_argument("--without-afl", action="store_true", help="run only bfuzz")
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="keep the programs and campaigns in this new folder")
    args = parser.parse_args()
    args.build = args.build.resolve()
    if min(args.seconds, args.seeds) < 1:
        parser.error("--seconds and --seeds must be at least 1")
    if not (args.build / "bfuzz").is_file():
        parser.error(f"{args.build} has no bfuzz; build it, or give --build")
    if args.keep and args.keep.exists():
        parser.error(f"{args.keep} exists already")
    return args


def main() -> None:
    args = parse_arguments()
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
    with tempfile.TemporaryDirectory() as temporary:
        folder = (args.keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        outcomes = run_campaigns(args, folder)
    print(f"{fuzzers.describe_machine()}; {fuzzers.afl_version()}; campaigns of {args.seconds} s")
    print(f"\n{report(outcomes)}", end="")


if __name__ == "__main__":
    main()
