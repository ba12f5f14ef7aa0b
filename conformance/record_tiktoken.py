"""Rebuilds gen/testdata/small.tiktoken and tiktoken.jsonl.gz: a small rank file, with tiktoken's answers."""

import base64
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any
from unittest import mock

import tiktoken
from tiktoken_ext import openai_public

from reference import texts
from reference.answers import write_cases
from reference.training import TEXT

TESTDATA = Path(__file__).parent.parent / "gen/testdata"

ENCODINGS = ("r50k_base", "p50k_base", "cl100k_base", "o200k_base", "o200k_harmony")

# Each of these means something else in Oniguruma's syntax, or nothing. All text must match.
PATTERNS = (
    r"\pN{1,3}+|\pL{2}?|\s+$|\PL|(?s:.)",
    r"^.|(?m:\S$)|(?s:a.)|[[:alpha:]]+|[^[:^punct:]]|(?s:.)",
    r"t(?i)h|ss|[k-m]+|(?-i:E)|\w+|\W",
    r"(?P<x>[\x80-\xFF]+)|[]a\-]+|\u{3042}|\p{sc=Han}+|[\p{L}&&[^a-z]]+|\d*+\.|\s|(?s:.)",
    r"\b\w|\B\w{2}\b|\W+|(?s:.)",
)

EXTRA = (
    "aaaaaaa ababab abbaab",
    "x \n  ",
    "x\n\n \t",
    "1234567",
    "ßſS\u212a ½a²bc\u200dde",
    "The\ntHe tH\n",
    "a\nb ÿé]-a",
)


def ranks() -> dict[bytes, int]:
    """Ranks common substrings at random, so that tokens have several splits, or none, and parts that rank later."""
    rng = Random(1)
    data = " ".join((TEXT, *EXTRA * 40)).encode()
    counts = Counter(data[i : i + n] for n in range(2, 7) for i in range(len(data) - n))
    tokens = [token for token, _ in counts.most_common(900)] + [bytes([b]) for b in range(256)]
    rng.shuffle(tokens)
    return {token: rank + rank // 100 for rank, token in enumerate(tokens)}


def answers(settings: dict[str, Any], encoding: tiktoken.Encoding) -> dict[str, Any]:
    rng = Random(2)
    special = sorted(encoding.special_tokens_set, key=lambda token: ("reserved" in token, token))[:12]
    inputs = [*EXTRA, *texts.EDGES, *special, *(texts.short(rng, special) for _ in range(40)), TEXT[:1500]]
    cases = [
        {"text": text, "ids": encoding.encode_ordinary(text), "full_ids": encoding.encode(text, allowed_special="all")}
        for text in inputs
    ]
    return settings | {"cases": cases}


def suites(table: dict[bytes, int]) -> Iterator[dict[str, Any]]:
    for name in ENCODINGS:
        with mock.patch.object(openai_public, "load_tiktoken_bpe", return_value=table):
            settings = getattr(openai_public, name)() | {"explicit_n_vocab": None}
        yield answers({"encoding": name}, tiktoken.Encoding(**settings))
    special = {"<end>": 2000, "<a b=1>": 100}
    for pattern in PATTERNS:
        encoding = tiktoken.Encoding("own", pat_str=pattern, mergeable_ranks=table, special_tokens=special)
        yield answers({"pattern": pattern, "special": special}, encoding)


def main() -> None:
    table = ranks()
    lines = (b"%s %d\n" % (base64.b64encode(token), rank) for token, rank in table.items())
    (TESTDATA / "small.tiktoken").write_bytes(b"".join(lines))
    write_cases(TESTDATA / "tiktoken.jsonl.gz", suites(table))


if __name__ == "__main__":
    main()
