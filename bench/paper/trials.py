"""One trial of one contestant on one subject."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import fuzzers
from paper import coverage, saved
from paper.saved import Saved
from paper.subjects import Subject

FIRST_CHECKPOINT_SECONDS = 0.125


@dataclass
class Trial:
    valid: int  # distinct inputs
    longest: int
    mean_length: float
    curve: list[tuple[float, coverage.Coverage]]  # by rising time, and never empty

    @property
    def final(self) -> coverage.Coverage:
        return self.curve[-1][1]


def trace_coverage(subject: Subject, inputs: list[Saved]) -> list[tuple[float, coverage.Coverage]]:
    """Coverage at times that double, wherever there are new inputs."""
    curve = []
    moment = FIRST_CHECKPOINT_SECONDS
    with subject.open_meter() as measure:
        while inputs:
            if due := [each for each in inputs if each.seconds <= moment]:
                curve.append((max(each.seconds for each in due),
                              measure([each.data for each in due])))
            inputs = [each for each in inputs if each.seconds > moment]
            moment *= 2
    return curve or [(0, coverage.Coverage(0, 0))]


def keep_valid(build: Path, subject: Subject, inputs: list[Saved]) -> list[Saved]:
    """The distinct inputs that the plain binary accepts, each at its earliest time."""
    earliest = {each.data: each for each in sorted(inputs, reverse=True)}
    with tempfile.TemporaryDirectory(prefix="bfuzz-replay-") as unused, \
            coverage.confined(build, subject.program, Path(unused)) as accepts:
        return [each for each in earliest.values()
                if len(each.data) < saved.MAX_INPUT_BYTES and accepts(each.data)
                and (not subject.status_wraps or accepts(each.data.split(b"\0")[0] + b" "))]


def measure_lengths(inputs: Iterable[Saved]) -> tuple[int, int, float]:
    count = longest = total = 0
    for each in inputs:
        count += 1
        longest = max(longest, len(each.data))
        total += len(each.data)
    return count, longest, total / max(count, 1)


def replay(build: Path, subject: Subject, inputs: list[Saved]) -> Trial:
    valid = keep_valid(build, subject, inputs)
    return Trial(*measure_lengths(valid), trace_coverage(subject, valid))


def run_bfuzz(build: Path, subject: Subject, strategy: str, seconds: int, seed: int) -> Trial:
    """Lengths are those of valid.jsonl; coverage is that of queue/ alone."""
    options = ["-s", str(seed), *fuzzers.strategy_options(strategy)]
    if strategy in ("paper", "random"):
        options += ["--alphabet", "printable", "--adapter", subject.adapter]
    with tempfile.TemporaryDirectory(prefix="bfuzz-evaluation-") as name:
        stats = fuzzers.run_bfuzz(build, Path(name), seconds, options, [str(subject.program)])
        instance = Path(name) / "default"
        _, longest, mean = measure_lengths(saved.read_json_lines(instance / "valid.jsonl"))
        queue = saved.read_queue(instance / "queue")
    return Trial(int(stats["valid_inputs"]), longest, mean,
                 trace_coverage(subject, keep_valid(build, subject, queue)))


def run_afl(build: Path, subject: Subject, seconds: int, seed: int) -> Trial | None:
    """None where there is no source to instrument."""
    with tempfile.TemporaryDirectory(prefix="bfuzz-evaluation-") as name:
        builds = subject.afl_builds(Path(name))
        if not builds:
            return None
        output = Path(name) / "out"
        fuzzers.run_afl(output, seconds, ["-s", str(seed), "-c", str(builds[1])], [str(builds[0])])
        return replay(build, subject, saved.read_queue(output / "default" / "queue"))
