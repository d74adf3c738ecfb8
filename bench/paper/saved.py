"""Read the inputs that a fuzzer saved, with the time at which it made each."""

import ast
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

MAX_INPUT_BYTES = 1 << 20
MAX_LINE_CHARACTERS = 6 * MAX_INPUT_BYTES + 256  # every byte as \u00NN, and the other fields
PFUZZER_TIME = re.compile(r"(?:Time used until input was generated|Generation Time):\s*(\S+)", re.I)
PFUZZER_INPUT = re.compile(r"""b?['"].*""", re.DOTALL)


class Saved(NamedTuple):
    seconds: float
    data: bytes


class BadFile(Exception):
    pass


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    with path.open("rb") as file:
        is_utf16 = file.read(2) in (b"\xff\xfe", b"\xfe\xff")
    encoding = "utf-16" if is_utf16 else "utf-8-sig"
    with path.open(encoding=encoding, errors="replace") as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), 1):
            if len(line) == MAX_LINE_CHARACTERS:
                raise BadFile(f"{path}:{number}: an input is over {MAX_INPUT_BYTES} bytes")
            if "\N{REPLACEMENT CHARACTER}" in line:
                raise BadFile(f"{path}:{number}: save the file as UTF-8")
            if line.strip():
                yield number, line.strip()


def to_bytes(text: object) -> bytes:
    """One character is one byte."""
    if isinstance(text, bytes):
        return text
    if not isinstance(text, str):
        raise ValueError("the input is not a string")
    return text.encode("latin-1")


def to_seconds(value: object) -> float:
    seconds = float(str(value))
    if not math.isfinite(seconds) or seconds < 0:
        raise ValueError(f"{value} is not a time")
    return seconds


def read_json_lines(path: Path) -> Iterator[Saved]:
    """As valid.jsonl: {"seconds": 0.12, "input": "[1]"}."""
    for number, line in read_lines(path):
        try:
            entry = json.loads(line)
            saved = Saved(to_seconds(entry.get("seconds", 0)), to_bytes(entry["input"]))
        except (ValueError, KeyError, AttributeError) as error:
            raise BadFile(f'{path}:{number}: expected {{"seconds": N, "input": "BYTES"}}, '
                          f"with characters up to U+00FF ({error!a:.100})") from error
        yield saved


def read_pfuzzer(path: Path) -> Iterator[Saved]:
    """pFuzzer's valid_inputs.txt: a line with the time, perhaps a file name, a Python string."""
    seconds = None
    for number, line in read_lines(path):
        try:
            if found := PFUZZER_TIME.fullmatch(line):
                if seconds is not None:
                    raise ValueError("the time before this one has no input")
                seconds = to_seconds(found[1])
            elif seconds is None:
                raise ValueError("expected 'Time used until input was generated: SECONDS'")
            elif PFUZZER_INPUT.fullmatch(line):
                yield Saved(seconds, to_bytes(ast.literal_eval(line)))
                seconds = None
        except (ValueError, SyntaxError) as error:
            raise BadFile(f"{path}:{number}: {str(error)!a:.200}") from error
    if seconds is not None:
        raise BadFile(f"{path}: the last time has no input")


def read_queue(folder: Path) -> list[Saved]:
    """A queue of bfuzz or AFL++, whose file names hold the time in milliseconds."""
    def seconds(name: str) -> float:
        found = re.search(r"time:(\d+)", name)
        return int(found[1]) / 1000 if found else 0

    return [Saved(seconds(path.name), path.read_bytes()) for path in sorted(folder.glob("id:*"))]


def read_tool_folder(folder: Path, names: tuple[str, ...]) -> list[Saved] | None:
    """What a tool saved for a subject with any of these names, or None if there is no file."""
    for name in names:
        if (folder / f"{name}.jsonl").is_file():
            return list(read_json_lines(folder / f"{name}.jsonl"))
        for path in (folder / f"{name}.txt", folder / name / "valid_inputs.txt",
                     folder / name / "eval" / "valid_inputs.txt"):
            if path.is_file():
                return list(read_pfuzzer(path))
    return None
