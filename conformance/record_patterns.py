"""Rebuilds internal/reply/match/testdata/matches.jsonl.gz: what Python's regex module finds with random patterns.

It is the module with which transformers reads a response_template.
"""

import random
from pathlib import Path

import regex

from reference.answers import Json, write_cases

ANSWERS = Path(__file__).parent.parent / "internal/reply/match/testdata/matches.jsonl.gz"
ALPHABET = "aaabb<>  \n1_é語\u00a0\x1c²-]"
CHARACTERS = [
    *("a", "b", "ab", "<", ">", " ", "é", "語", "]", "{", r"\n", r"\-", r"\x61", r"\u00e9", "."),
    *(r"\s", r"\S", r"\w", r"\W", r"\d", r"\p{L}", "[ab]", "[^a]", r"[\s\S]", "[]a]", r"[a-z\d-]", r"[^\s<]"),
]
ASSERTIONS = ["^", "$", r"\b", r"\B", r"\A", r"\Z", "(?m:^)", "(?m:$)", "(?<=a)", "(?<!b| )", r"(?<=\w>)"]
QUANTIFIERS = ["*", "+", "?", "*?", "+?", "??", "*+", "{2}", "{1,3}", "{,2}", "{2,}?"]


def pattern(rng: random.Random, depth: int, names: list[str]) -> str:
    """Returns one in which nothing that may be empty is repeated. names has the groups that are closed so far."""
    parts = []
    for _ in range(rng.randint(1, 3)):
        match rng.randrange(11 if depth else 6):
            case 0:
                parts.append(rng.choice(ASSERTIONS))
            case 1 if names:
                parts.append(f"(?P={rng.choice(names)})")
            case 1 | 2 | 3:
                parts.append(rng.choice(CHARACTERS))
            case 4 | 5:
                parts.append(rng.choice(CHARACTERS) + rng.choice(QUANTIFIERS))
            case 6:
                parts.append(f"(?:{pattern(rng, depth - 1, names)}|{pattern(rng, depth - 1, names)})")
            case 7:
                parts.append(f"(?:{rng.choice(CHARACTERS)}{pattern(rng, depth - 1, [])}){rng.choice(QUANTIFIERS)}")
            case 8:
                parts.append(f"({rng.choice(['?=', '?!', '?>', '?-s:'])}{pattern(rng, depth - 1, [])})")
            case _:
                inside = pattern(rng, depth - 1, names)
                names.append(f"g{rng.randrange(10**6)}")
                parts.append(f"(?P<{names[-1]}>{inside})")
    return "".join(parts)


def first_match(compiled: "regex.Pattern[str]", text: str, start: int) -> Json | None:
    """Returns it with offsets in bytes."""
    found = compiled.search(text, start)
    if found is None:
        return None
    groups = {name: value for name, value in found.groupdict().items() if value is not None}
    return {"start": len(text[: found.start()].encode()), "end": len(text[: found.end()].encode()), "groups": groups}


def matches(compiled: "regex.Pattern[str]", text: str) -> list[Json]:
    """Searches on from each match's end, or from the character after an empty one."""
    every = []
    start = 0
    while start <= len(text) and (found := first_match(compiled, text, start)):
        every.append(found)
        start = len(text.encode()[: found["end"]].decode()) + (found["start"] == found["end"])
    return every


def main() -> None:
    rng = random.Random(1)
    cases: list[Json] = []
    for _ in range(1000):
        source = pattern(rng, 2, [])
        compiled = regex.compile(source, regex.DOTALL)
        texts = ["".join(rng.choices(ALPHABET[: rng.choice([5, 10, 99])], k=rng.randrange(14))) for _ in range(4)]
        cases.append({"pattern": source, "texts": [{"text": t, "matches": matches(compiled, t)} for t in texts]})
    write_cases(ANSWERS, cases)


if __name__ == "__main__":
    main()
