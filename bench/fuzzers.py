"""Run bfuzz and its peers on a subject, on one core, and read what they report."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NOTHING_FOUND = 3  # the exit status of a bfuzz campaign without a valid input
AFL_SETTINGS = {
    "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1",
    "AFL_NO_AFFINITY": "1",
    "AFL_NO_UI": "1",
    "AFL_QUIET": "1",
    "AFL_SKIP_CPUFREQ": "1",
}
SUBJECT_LIBRARIES = {
    "csv": ["-lcsv"],
    "ini": ["-linih"],
    "json": ["-I/usr/include/cjson", "-lcjson"],
    "mujs": ["-lmujs", "-lm"],
}

Stats = dict[str, str]


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def on_cores(count: int) -> list[str]:
    """A command prefix that keeps a process and its children on so many cores."""
    cores = sorted(os.sched_getaffinity(0))[-count:]
    return ["taskset", "-c", ",".join(map(str, cores))]


def run(command: list[str], allowed: tuple[int, ...] = (0,),
        settings: dict[str, str] | None = None) -> str:
    """Both output streams of a command. Ends the benchmark if the command fails."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, env=os.environ | (settings or {}),
                              check=False)
    except FileNotFoundError:
        sys.exit(f"{command[0]} is not installed; ./dev test installs what the benchmarks use")
    output = done.stdout.decode(errors="replace")
    if done.returncode not in allowed:
        sys.exit(f"{' '.join(command)} ended with status {done.returncode}:\n{output[-2000:]}")
    return output


def parse_stats(text: str) -> Stats:
    return dict(re.findall(r"^(\w+) *: (.*)$", text, re.MULTILINE))


def read_stats(output: Path) -> Stats:
    return parse_stats((output / "default" / "fuzzer_stats").read_text(errors="replace"))


def bfuzz_command(build: Path, output: Path, seconds: int, options: list[str],
                  target: list[str], cores: int = 1) -> list[str]:
    return [*on_cores(cores), str(build / "bfuzz"), "run", "-o", str(output), "-V", str(seconds),
            *options, "--", *target]


def strategy_options(name: str) -> list[str]:
    """`name` is a strategy, or black-box for the default one with no observing."""
    return ["--black-box"] if name == "black-box" else ["--strategy", name]


def run_bfuzz(build: Path, output: Path, seconds: int, options: list[str], target: list[str],
              cores: int = 1) -> Stats:
    run(bfuzz_command(build, output, seconds, options, target, cores), (0, NOTHING_FOUND))
    return read_stats(output)


def run_afl(output: Path, seconds: int, options: list[str], target: list[str]) -> Stats:
    """AFL++ needs a seed. It gets one space, as in the paper."""
    seeds = output.with_name(output.name + "-seeds")
    seeds.mkdir()
    (seeds / "space").write_bytes(b" ")
    run(["env", "-C", str(output.parent), *on_cores(1), "afl-fuzz", "-i", str(seeds),
         "-o", str(output), "-V", str(seconds), *options, "--", *target], settings=AFL_SETTINGS)
    return read_stats(output)


def compile_subject(name: str, compiler: list[str], entry: Path, output: Path,
                    settings: dict[str, str] | None = None) -> Path:
    """Builds a bundled subject's driver with `entry`, which holds main or a harness."""
    subjects = ROOT / "subjects"
    sources = sorted((subjects / "tiny_c").glob("*.c")) if name == "tinyc" \
        else [subjects / f"{name}.c"]
    run([*compiler, "-D_GNU_SOURCE", f"-I{ROOT}", f"-I{subjects}", str(entry), *map(str, sources),
         *SUBJECT_LIBRARIES.get(name, []), "-o", str(output)],
        settings=AFL_SETTINGS | (settings or {}))
    return output


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
            f"Linux {platform.release().split('-')[0]}")


def afl_version() -> str:
    found = re.search(r"afl-fuzz\+\+(\S+?)\x1b", run(["afl-fuzz", "-h"], (0, 1)))
    return f"AFL++ {found[1]}" if found else "AFL++"


def markdown_table(header: list[str], rows: list[list[str]]) -> str:
    return "".join("| " + " | ".join(row) + " |\n"
                   for row in [header, ["---"] * len(header), *rows])
