"""Record the character sets that the reference's pre-tokenizers use, into tables/refsets.

They come from its compiled binary and match no single Unicode release, so each set is
found by running the pre-tokenizer on every scalar value.
"""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import tokenizers
from tokenizers import pre_tokenizers

VERSION = "0.23.3"
FOLDER = Path(__file__).parent.parent / "tables" / "refsets"
SCALARS = [c for c in range(0x110000) if not 0xD800 <= c < 0xE000]
BATCH = 4096


def pieces(step: pre_tokenizers.PreTokenizer, text: str) -> list[str]:
    """Return the pieces that step makes of text."""
    return [piece for piece, _ in step.pre_tokenize_str(text)]


def batches(codes: list[int]) -> Iterable[list[str]]:
    """Yield the characters a few thousand at a time."""
    for i in range(0, len(codes), BATCH):
        yield [chr(c) for c in codes[i : i + BATCH]]


def isolated(step: pre_tokenizers.PreTokenizer) -> list[int]:
    """Return the characters that step cuts out from between letters."""
    texts = ("aa" + "aa".join(batch) + "aa" for batch in batches(SCALARS))
    return [ord(p) for text in texts for p in pieces(step, text) if len(p) == 1]


def scripts() -> list[list[int]]:
    """Return the characters of each script. Those that join any script are left out."""
    step = pre_tokenizers.UnicodeScripts()
    # A character that joins any script is dropped when it stands alone.
    kept = [c for c in SCALARS if pieces(step, chr(c))]
    groups: dict[str, list[int]] = {}
    for batch in batches(kept):
        for run in pieces(step, "".join(batch)):
            same = (first for first in groups if len(pieces(step, first + run[0])) == 1)
            groups.setdefault(next(same, run[0]), []).extend(map(ord, run))
    return list(groups.values())


def ranges(codes: list[int]) -> str:
    """Spell sorted code points as hexadecimal ranges."""
    runs = (list(run) for _, run in groupby(enumerate(codes), lambda p: p[1] - p[0]))
    return " ".join(f"{run[0][1]:X}-{run[-1][1]:X}" for run in runs)


def main() -> None:
    """Write one file for each pre-tokenizer, with one set a line."""
    if tokenizers.__version__ != VERSION:
        raise SystemExit(f"need tokenizers {VERSION}, not {tokenizers.__version__}")
    files = {
        "punctuation.txt": [isolated(pre_tokenizers.Punctuation())],
        "digits.txt": [isolated(pre_tokenizers.Digits(individual_digits=True))],
        "scripts.txt": scripts(),
    }
    for name, sets in files.items():
        (FOLDER / name).write_text("".join(ranges(s) + "\n" for s in sets))


if __name__ == "__main__":
    main()
