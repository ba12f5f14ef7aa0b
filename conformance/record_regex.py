"""Record what the reference makes of regular expressions, for the regex compiler's tests.

With no arguments it rewrites the checked-in answers. For a larger run:

    record_regex.py --patterns 50000 --seed 2 --out /tmp/matches.jsonl.gz
    go test ./internal/compiler/plan/matcher -run Reference -answers /tmp/matches.jsonl.gz
"""

import argparse
import random
import zlib
from pathlib import Path

from tokenizers import NormalizedString, Regex, normalizers, pre_tokenizers

from reference.answers import write_cases

ROOT = Path(__file__).parent.parent
PROPERTIES = ROOT / "tables" / "ucd" / "properties.txt"
CLASSES = ROOT / "internal" / "compiler" / "regex" / "testdata" / "classes.tsv"
MATCHER = ROOT / "internal" / "compiler" / "plan" / "matcher" / "testdata"

POSIX = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit"
SHORTHANDS = r"\w \W [\w] [\W] \p{Word} \P{Word} \s \S \d \D \h \H . (?m:.) \N \O \p{^L} \P{^L} [^\p{L}&&\p{Han}]"
FOLDED = r"(?i:k) (?i:s) (?i:[a-z]) (?i:[^a-z]) (?i:[^\p{Lu}]) (?i:[^\p{Ll}]) (?i:\p{Lu}) (?i:[^[^\x{100}-\x{17f}]a])"

LETTERS = [*"aabbsst SAß  \n\n1122é中.-", "\u017f", "\u212a", "k", "\ufb06", "\r", "_", "²", "😀"]
PARTS = (
    r"a a b b s t S ss st ß k 1 é 中 \n \r \. \- - _ . \s \S \w \W \d \D \h \R \x61 \u00e9 \x{4e2d} \141 "
    r"[ab] [^a] [a-s] [^\s1] [\w&&[^a]] [a[^\d]] [[:alpha:]] [ß] [^ß] \p{L} \P{Ll} \p{Han} []a] [a-] { }"
)
ANCHORS = r"^ $ \b \B \A \z \Z \G (?<=a) (?<!a) (?<=\s) (?<!\w) (?<=^|b) (?<![ab]|1) (?i) (?m) (?-i) (?x) (?#c)"
GROUPS = "( (?: (?: (?: (?> (?> (?= (?! (?i: (?m: (?<n>"
QUANTIFIERS = "? * + ? * + ?? *? +? ?+ *+ ++ {2} {1,2} {,2} {2,} {1,3}? {2}? {1,2}+ {2,1} {0} {1}"
NOISE = [*"[[[]]]^--&&:\\\\\\()(){},|?*+.<>=!#x1028abdswpPi ", "&&", "[:", ":]", "(?", "alpha", "{L}", "\n"]


def record_classes() -> None:
    """Write a checksum of the runs of scalar values that each class matches."""
    names = [line.partition(":")[0].split() for line in PROPERTIES.read_text().splitlines()[1:]]
    classes = ["[" + "&&".join(rf"\p{{{name}}}" for name in group) + "]" for group in names]
    classes += [f"[[:{name}:]]" for name in POSIX.split()] + SHORTHANDS.split() + FOLDED.split()
    scalars = NormalizedString("".join(chr(c) for c in range(0x110000) if not 0xD800 <= c < 0xE000))
    lines = []
    for pattern in classes:
        members = scalars.split(Regex(rf"(?:(?!{pattern})\O){{1,1000}}"), "removed")
        runs = "".join(f"{ord(s[0])}-{ord(s[-1])} " for run in members if (s := run.normalized))
        lines.append(f"{pattern}\t{zlib.crc32(runs.encode()):08x}\n")
    CLASSES.write_text("".join(lines))


def random_pattern(rng: random.Random, depth: int) -> str:
    """Return a pattern that is most often well formed."""
    branches = []
    for _ in range(rng.choice([1, 1, 2, 3])):
        items = []
        for _ in range(rng.choice([0, *[1, 1, 2, 2, 3] * 4])):
            kind = rng.random()
            if kind < 0.12:
                items.append(rng.choice(ANCHORS.split()))
                continue
            nested = kind < 0.4 and depth > 0
            items.append(
                rng.choice(GROUPS.split()) + random_pattern(rng, depth - 1) + ")"
                if nested
                else rng.choice([*PARTS.split(), " "])
            )
            while rng.random() < (0.05 if items[-1][-1] in "?*+}" else 0.4):
                items[-1] += rng.choice(QUANTIFIERS.split())
        branches.append("".join(items))
    return "|".join(branches)


def random_text(rng: random.Random, letters: list[str]) -> str:
    """Return a short text with runs in it."""
    return "".join(rng.choice(letters) * rng.choice([1, 1, 1, 2, 4]) for _ in range(rng.randint(1, 12)))


def answer(pattern: str, texts: list[str]) -> dict[str, object]:
    """Return, for each text, the matches that are not empty, and the text with @ for every match."""
    try:
        regex = Regex(pattern)
    except Exception:  # the reference raises nothing narrower
        return {"pattern": pattern, "invalid": True}
    split = pre_tokenizers.Split(regex, "removed", invert=True)
    replace = normalizers.Replace(regex, "@")
    cases = []
    for text in texts:
        try:
            spans = [span for _, span in split.pre_tokenize_str(text)]
        except BaseException as panic:  # a Rust panic is no Exception
            if "retry-limit" not in str(panic):
                raise
            break
        cases.append({"text": text, "spans": spans, "replaced": replace.normalize_str(text)})
    return {"pattern": pattern, "cases": cases}


def record_matches(count: int, seed: int, out: Path) -> None:
    """Write the answers for the listed patterns, then for random and for garbled ones."""
    rng = random.Random(seed)
    answers = []
    for pattern in (MATCHER / "patterns.txt").read_text(encoding="utf-8").splitlines():
        letters = [*LETTERS, *"'''ldreV!/\tあ\u0301\u00a0\u0663", *rng.choices(pattern, k=10)]
        texts = [random_text(rng, letters) for _ in range(16)] + ["1" * n for n in (4, 5, 6)]
        texts += ["ß ss"] + (["a" + "1" * 1100] if "510" in pattern else [])
        answers.append(answer(pattern, texts) | {"listed": True})
    for _ in range(count):
        answers.append(answer(random_pattern(rng, 2), [random_text(rng, LETTERS) for _ in range(4)]))
        garbled = "".join(rng.choices(NOISE, k=rng.randint(1, 9)))
        garbled = rng.choice(["{}", "[{}]"]).format(garbled)
        answers.append(answer(garbled, [random_text(rng, [*garbled, *"ab1 .Z"]) for _ in range(2)]))
    write_cases(out, answers)


def main() -> None:
    """Record the answers that the command line asks for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patterns", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path)
    args = parser.parse_args()
    record_matches(args.patterns, args.seed, args.out or MATCHER / "matches.jsonl.gz")
    if args.out is None:
        record_classes()


if __name__ == "__main__":
    main()
