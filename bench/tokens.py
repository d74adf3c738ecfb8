#!/usr/bin/env python3
"""How much of tokens.dict is real, and how much of the language does it hold?

An entry is real if it is exactly one token or marker of tokens.toml, and the first entry to be so.
A class with endless instances, such as names or integers, counts as one token: its first instance
is real and the others are not. Nor are two tokens joined, part of one, or a token with spaces round
it. What the dictionary holds is counted over the fixed tokens of two bytes or more.
"""

import argparse
import re
import statistics
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

import fuzzers

SHOWN_ENTRIES = 8


@dataclass
class Language:
    command: list[str]
    fixed: set[bytes]
    any_case: set[bytes]
    markers: set[bytes]
    classes: dict[str, re.Pattern[bytes]]

    def token_of(self, entry: bytes) -> bytes | str | None:
        """The fixed token or marker, or the name of the class."""
        if entry in self.fixed or entry in self.markers:
            return entry
        if entry.lower() in self.any_case:
            return entry.lower()
        return next((name for name, form in self.classes.items() if form.fullmatch(entry)), None)

    def wanted(self) -> set[bytes]:
        return {token for token in self.fixed | self.any_case if len(token) > 1}


@dataclass
class Score:
    entries: int
    false: list[bytes]
    missed: list[bytes]

    def real_share(self) -> float:
        return 1 - len(self.false) / self.entries if self.entries else 0


def read_languages() -> dict[str, Language]:
    def words(text: str) -> set[bytes]:
        return set(text.encode().split())

    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    return {name: Language(entry["command"], words(entry["fixed"]),
                           words(entry.get("any_case", "")), words(entry["markers"]),
                           {name: re.compile(form.encode())
                            for name, form in entry["classes"].items()})
            for name, entry in entries.items()}


def parse_dictionary(text: bytes) -> list[bytes]:
    return [entry.decode("unicode_escape").encode("latin-1")
            for entry in re.findall(rb'^"(.*)"$', text, re.MULTILINE)]


def score(language: Language, entries: list[bytes]) -> Score:
    seen: set[bytes | str] = set()
    false = []
    for entry in entries:
        token = language.token_of(entry)
        if token is None or token in seen:
            false.append(entry)
        else:
            seen.add(token)
    return Score(len(entries), false, sorted(language.wanted().difference(seen)))


def measure(args: argparse.Namespace, language: Language, seed: int) -> Score:
    with tempfile.TemporaryDirectory(prefix="bfuzz-tokens-") as scratch:
        options = ["-s", str(seed), *(["--black-box"] if args.black_box else [])]
        fuzzers.run_bfuzz(args.build, Path(scratch), args.seconds, options, language.command)
        path = Path(scratch, "default", "tokens.dict")
        return score(language, parse_dictionary(path.read_bytes()) if path.exists() else [])


def examples(entries: list[bytes]) -> str:
    shown = [f"`{repr(entry)[2:-1]}`".replace("|", r"\|") for entry in entries[:SHOWN_ENTRIES]]
    return " ".join(shown) + (" ..." if len(entries) > SHOWN_ENTRIES else "")


def parse_arguments(known: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=fuzzers.ROOT / "build", help="build folder")
    parser.add_argument("--programs", type=lambda text: text.split(","), default=known,
                        help=f"with commas between (default: {','.join(known)})")
    parser.add_argument("--seconds", type=int, default=30, help="for each campaign (default: 30)")
    parser.add_argument("--seeds", type=int, default=3, help="campaigns for a median (default: 3)")
    parser.add_argument("--black-box", action="store_true", help="give bfuzz that option")
    args = parser.parse_args()
    args.build = args.build.resolve()
    if args.seconds < 1 or args.seeds < 1:
        parser.error("--seconds and --seeds must be at least 1")
    if not (args.build / "bfuzz").is_file():
        parser.error(f"{args.build} has no bfuzz; build it, or give --build")
    if unknown := [name for name in args.programs if name not in known]:
        sys.exit(f"there is no program called {unknown[0]}; there are {', '.join(known)}")
    return args


def main() -> None:
    languages = read_languages()
    args = parse_arguments(list(languages))
    rows, shares = [], []
    for name in args.programs:
        scores = [measure(args, languages[name], seed) for seed in range(1, args.seeds + 1)]
        median = sorted(scores, key=Score.real_share)[(len(scores) - 1) // 2]
        wanted = len(languages[name].wanted())
        shares.append(median.real_share())
        rows.append([name, f"{shares[-1]:.0%} of {median.entries}",
                     f"{wanted - len(median.missed)} of {wanted}",
                     examples(median.false), examples(median.missed)])
        fuzzers.progress(f"{name}: {rows[-1][1]} are real")
    print(fuzzers.markdown_table(
        ["Program", "Real entries", "Keywords and operators held", "Not real", "Missed"],
        [*rows, ["Mean", f"{statistics.mean(shares):.0%}", "", "", ""]]))
    print(f"The campaign with the median share, of {args.seeds}. {args.seconds} s each. "
          f"{fuzzers.describe_machine()}.")


if __name__ == "__main__":
    main()
