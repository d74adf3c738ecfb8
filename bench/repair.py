#!/usr/bin/env python3
"""How many damaged files does `bfuzz repair` mend, how fast, and how much of them does it keep?

Takes real files of 1 to 10 KB from Debian packages, which it downloads and does not install. Half
are cut short and half have one to three bytes spoiled. Whether a result is valid, and how much it
keeps, is measured here and not taken from bfuzz. Prints a Markdown table.
"""

import argparse
import random
import resource
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import fuzzers

LEAST_BYTES = 1024
MOST_BYTES = 10240
MOST_SPOILED = 3
WELL_KEPT = 0.95

Damage = Callable[[bytes, random.Random], bytes]


def cut_short(data: bytes, rng: random.Random) -> bytes:
    return data[:rng.randrange(len(data) // 10, len(data))]


def spoil(data: bytes, rng: random.Random) -> bytes:
    """Each new byte is printable half of the time, since those are harder to notice."""
    spoiled = bytearray(data)
    for at in rng.sample(range(len(data)), rng.randint(1, MOST_SPOILED)):
        spoiled[at] = rng.randrange(32, 127) if rng.random() < 0.5 else rng.randrange(256)
    return bytes(spoiled)


def spoil_crc(data: bytes, rng: random.Random) -> bytes:
    """Gives one chunk of a PNG file a random CRC."""
    ends = [8]
    while ends[-1] < len(data):
        ends.append(ends[-1] + 12 + struct.unpack_from(">I", data, ends[-1])[0])
    end = rng.choice(ends[1:])
    return data[:end - 4] + rng.randbytes(4) + data[end:]


@dataclass(frozen=True)
class Format:
    name: str
    command: str
    packages: str
    damages: tuple[Damage, ...]


FORMATS = [
    Format("json", "json_verify",
           "cmake-data iso-codes json-schema-test-suite python3-botocore", (cut_short, spoil)),
    Format("xml", "xmllint --noout --nonet @@",
           "docbook-xsl gsettings-desktop-schemas unicode-cldr-core wayland-protocols",
           (cut_short, spoil)),
    Format("lua", "luac5.4 -p @@", "lua-check lua-ldoc lua-penlight luarocks nmap-common",
           (cut_short, spoil)),
    Format("png", "pngcheck @@", "adwaita-icon-theme docbook-xsl", (spoil_crc,)),
]


@dataclass(frozen=True)
class Outcome:
    damage: str
    seconds: float
    processor_seconds: float
    kept: float | None  # the share of the damaged file; None if it was not mended
    is_restored: bool


def common_length(first: bytes, second: bytes) -> int:
    """The length of the longest common subsequence, by Hyyrö's bit-parallel method."""
    places = [0] * 256
    for at, byte in enumerate(first):
        places[byte] |= 1 << at
    row = full = (1 << len(first)) - 1
    for byte in second:
        matches = row & places[byte]
        row = ((row + matches) | (row - matches)) & full
    return len(first) - row.bit_count()


def check(kind: Format, path: Path) -> subprocess.CompletedProcess[bytes]:
    with path.open("rb") as source:
        return subprocess.run([str(path) if word == "@@" else word
                               for word in kind.command.split()],
                              stdin=source, capture_output=True, check=False)


def files_of(package: str, extension: str, cache: Path) -> list[Path]:
    folder = cache / package
    if not (folder / "files").is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        fuzzers.run(["env", "-C", str(folder), "apt-get", "download", "-q", package])
        fuzzers.run(["dpkg-deb", "-x", str(next(folder.glob("*.deb"))), str(folder / "partial")])
        (folder / "partial").rename(folder / "files")
    return [path for path in sorted((folder / "files").rglob(f"*.{extension}"))
            if not path.is_symlink() and LEAST_BYTES <= path.stat().st_size <= MOST_BYTES]


def choose_files(kind: Format, count: int, cache: Path, rng: random.Random) -> list[Path]:
    """Sound files, from each package in turn so that a large one does not stand for all."""
    groups = [files_of(package, kind.name, cache) for package in kind.packages.split()]
    for group in groups:
        rng.shuffle(group)
    chosen: list[Path] = []
    while len(chosen) < count and any(groups):
        for path in [group.pop() for group in groups if group]:
            done = check(kind, path)
            if done.returncode == 0 and not done.stderr:
                chosen.append(path)
    if len(chosen) < count:
        sys.exit(f"the packages hold only {len(chosen)} sound {kind.name} files of that size")
    return chosen[:count]


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def try_file(kind: Format, sound: bytes, damage: Damage, path: Path, command: list[str],
             rng: random.Random) -> Outcome:
    """Damage that the target does not notice is drawn again."""
    path.write_bytes(sound)
    while check(kind, path).returncode == 0:
        path.write_bytes(damage(sound, rng))
    result = path.with_suffix(".repaired")
    result.unlink(missing_ok=True)
    start, used = time.monotonic(), processor_seconds()
    output = fuzzers.run([*command, "-o", str(result), str(path), "--", *kind.command.split()],
                         (0, fuzzers.NOTHING_FOUND))
    seconds, used = time.monotonic() - start, processor_seconds() - used
    path.with_suffix(".log").write_text(output)
    if not result.exists() or check(kind, result).returncode != 0:
        return Outcome(damage.__name__, seconds, used, None, False)
    damaged, mended = path.read_bytes(), result.read_bytes()
    return Outcome(damage.__name__, seconds, used, common_length(damaged, mended) / len(damaged),
                   mended == sound)


def row_of(name: str, outcomes: list[Outcome]) -> str:
    kept = [outcome.kept for outcome in outcomes if outcome.kept is not None]
    seconds = sorted(outcome.seconds for outcome in outcomes)
    cells = [name, len(outcomes), len(kept), sum(share >= WELL_KEPT for share in kept),
             sum(outcome.is_restored for outcome in outcomes),
             f"{statistics.mean(kept):.2%}" if kept else "",
             f"{statistics.median(seconds):.2f}", f"{seconds[len(seconds) * 9 // 10]:.2f}",
             f"{statistics.median(outcome.processor_seconds for outcome in outcomes):.2f}"]
    return "| " + " | ".join(map(str, cells)) + " |"


def measure(kind: Format, arguments: argparse.Namespace, work: Path) -> list[str]:
    rng = random.Random(f"{kind.name} {arguments.seed}")
    command = [str(arguments.build / "bfuzz"), "repair", "-V", str(arguments.seconds)]
    outcomes = []
    for number, source in enumerate(choose_files(kind, arguments.files, arguments.cache, rng)):
        path = work / f"{kind.name}-{number}.{kind.name}"
        outcome = try_file(kind, source.read_bytes(), kind.damages[number % len(kind.damages)],
                           path, command, rng)
        fuzzers.progress(f"{path.name}: {outcome}")
        outcomes.append(outcome)
    return [row_of(f"{kind.name}, {name.replace('_', ' ')}",
                   [outcome for outcome in outcomes if outcome.damage == name])
            for name in dict.fromkeys(outcome.damage for outcome in outcomes)]


def main() -> None:
    names = [kind.name for kind in FORMATS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--formats", nargs="+", choices=names, default=names)
    parser.add_argument("--files", type=int, default=100, help="of each format")
    parser.add_argument("--seed", type=int, default=1, help="chooses the files and the damage")
    parser.add_argument("--seconds", type=int, default=60, help="the limit for one file")
    parser.add_argument("--build", type=Path, default=fuzzers.ROOT / "build")
    parser.add_argument("--cache", type=Path, default=fuzzers.ROOT / "build" / "packages",
                        help="where the packages are unpacked")
    parser.add_argument("--keep", type=Path, help="a folder for the damaged files and the results")
    arguments = parser.parse_args()
    print("| Files | Count | Mended | And 95% kept | Restored exactly | Mean kept | Median, s "
          "| 90th percentile, s | Median processor time, s |\n" + "|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.keep or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        for kind in FORMATS:
            if kind.name in arguments.formats:
                print("\n".join(measure(kind, arguments, work)), flush=True)


if __name__ == "__main__":
    main()
