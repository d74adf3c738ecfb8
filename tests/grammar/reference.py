"""Parsers that share nothing with bfuzz or its targets, to check its output against.

reference.py LANGUAGE ALPHABET MAX_LEN < lines    compares an enumeration with brute force
"""

import itertools
import json
import re
import sys


def is_json(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


# Tiny-C by rewriting: T is a term, E an expression in parentheses, and S a statement.
SUM = r"[vnE](?:[-+][vnE])*"
EXPRESSION = rf"(?:v=)*{SUM}(?:<{SUM})?"
PARENTHESES = re.compile(rf"\({EXPRESSION}\)")
KEYWORDS = {"if": "I", "else": "L", "while": "W", "do": "D"}


def ends_of_statement(tokens, at):
    """Every position at which a statement that starts here can end."""
    simple = re.compile(rf"(?:{EXPRESSION})?;").match(tokens, at)
    if simple:
        yield simple.end()
    if tokens.startswith(("IE", "WE"), at):
        for end in ends_of_statement(tokens, at + 2):
            yield end
            if tokens[at] == "I" and tokens.startswith("L", end):
                yield from ends_of_statement(tokens, end + 1)
    if tokens.startswith("D", at):
        yield from (end + 3 for end in ends_of_statement(tokens, at + 1)
                    if tokens.startswith("WE;", end))
    inside = [at + 1] if tokens.startswith("{", at) else []
    for start in inside:
        if tokens.startswith("}", start):
            yield start + 1
        inside.extend(ends_of_statement(tokens, start))


def is_tinyc(text):
    tokens = "".join(
        "n" if word.isdigit() else "v" if len(word) == 1 and word.islower()
        else KEYWORDS.get(word, "?") if word.isalpha() else word
        for word in re.findall(r"[a-z]+|[0-9]+|\S", text))
    while PARENTHESES.search(tokens):
        tokens = PARENTHESES.sub("E", tokens)
    return len(tokens) in ends_of_statement(tokens, 0)


def main():
    accepts = {"json": is_json, "tinyc": is_tinyc}[sys.argv[1]]
    texts = ["".join(letters) for size in range(int(sys.argv[3]) + 1)
             for letters in itertools.product(sys.argv[2], repeat=size)]
    wanted = sorted(filter(accepts, texts))
    found = sorted(json.loads(line)["input"] for line in sys.stdin)
    if found != wanted:
        sys.exit(f"these differ: {sorted(set(found) ^ set(wanted))[:20]}")
    print(len(wanted), "of", len(texts))


main()
