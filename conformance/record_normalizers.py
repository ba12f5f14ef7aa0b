"""Record what the reference's normalizers make of texts, with the alignment of each character."""

import argparse
import gzip
import hashlib
import json
import random
from collections.abc import Iterator
from pathlib import Path

from reference import charsmap
from reference.answers import Json, Reference

OUT = Path(__file__).resolve().parent.parent / "internal/compiler/plan/normalizer/testdata/answers.jsonl.gz"

ALPHABETS = [
    "aeAEnsZ09 .,<=`'-",
    "  \t\n\r\r\n\x00\x01\x0b\x0c\x1b\x7f\x85\u00a0\u2003\u3000\u200b\ufeff\ufffd▁\ue000\u00ad",
    "\u0300\u0301\u0302\u0303\u0308\u0316\u0323\u0327\u0334\u0338\u0344\u0345\u034f\u1df6\u08d4\u302e\U0001d165",
    "éêệÅ\u212bǅİΣẞſẛйЁᾅ΅´¨≠\u2126\U0001d160",
    "中文，。\uf900\U00020000\U0002f800かがカ\u3099\u309aｶﾞＡﬁ…½②㍿𝐀\ufdfa\u32ff",
    "가각한\u1100\u1161\u11a8\u11a7ㅠㄱ㈎",
    "क\u0958\u094d\u093c\u093f\u09c7\u09be\u0dd9\u0dcf\u0dca\u0f71\u0f73\u0e33\u0600\u0d4e\u200c\u200d",
    "™©😀🇩🇪\u200d\ufe0f\u0301\U0001f3fd",
]

# Each shows one grapheme property of the character put in it, given the rules in RULES.
GRAPHEME_PROBES = [
    "x{}|{}x\u0301|\u0600{}|",
    "क{}\u0958\u0301|क\u094d{}\u0958\u0301|{}\u094d\u0958\u0301|",
    "{}\u200d™\u0301|©{}\u200d™\u0301|",
    "{}\u1100\u0301|{}\u1161\u0301|{}\u11a8\u0301|",
]
RULES = {**charsmap.RULES, "x": "y", "\u0958": "q", "\u1100": "L", "\u1161": "V", "\u11a8": "T", "\u0600": "#"}
RULES |= {"s\u0323": "", "\u200d": "", "\u0316": "_-"}


def bert(flags: int) -> Json:
    names = ["clean_text", "handle_chinese_chars", "strip_accents", "lowercase"]
    return {"type": "BertNormalizer", **{name: bool(flags >> i & 1) for i, name in enumerate(names)}}


def replace(kind: str, pattern: str, content: str) -> Json:
    return {"type": "Replace", "pattern": {kind: pattern}, "content": content}


def precompiled(rules: dict[str, str]) -> Json:
    return {"type": "Precompiled", "precompiled_charsmap": charsmap.build(rules)}


def strip(left: bool, right: bool) -> Json:
    return {"type": "Strip", "strip_left": left, "strip_right": right}


NFC, NFD, NFKC, NFKD, LOWER, ACCENTS, NMT, BYTES = (
    {"type": t} for t in ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt", "ByteLevel"]
)
PLAIN = [NFC, NFD, NFKC, NFKD, LOWER, ACCENTS, NMT, BYTES, bert(15), precompiled(RULES)]
OTHERS = [
    *(bert(flags) for flags in [1, 2, 3, 4, 10, 12]),
    *(strip(left, right) for left, right in [(True, True), (True, False), (False, True)]),
    precompiled(charsmap.RULES),
    {"type": "Prepend", "prepend": "▁"},
    {"type": "Prepend", "prepend": "\x01e"},
    *(replace("String", *r) for r in [(" ", "▁"), ("▁", " "), ("e", ""), ("a", "A\u0301"), ("''", '"'), ("\r\n", "")]),
    *(
        replace("Regex", *r)
        for r in [(" {2,}", "▁"), (r"\s+", " "), (r"\p{Cc}", " "), (r"\p{M}+", ""), ("[ae]+ ?", "xy")]
    ),
]
# After text is inserted before everything, the reference panics in most other steps.
LAST = [{"type": "Prepend", "prepend": ""}, replace("Regex", "a*", "-"), replace("Regex", "^", "> ")]


def text(rng: random.Random) -> str:
    chars = "".join(rng.sample(ALPHABETS, rng.randint(1, 3)))
    weights = [rng.random() ** 3 for _ in chars]
    return "".join(rng.choices(chars, weights, k=rng.choice([1, 2, 4, 8, 12, 40])))


def load(steps: list[Json]) -> tuple[Json, Reference]:
    """Every character is an unknown token of its own, so the offsets are the alignment."""
    model = {"type": "BPE", "vocab": {"<unk>": 0}, "merges": [], "unk_token": "<unk>"}
    source = {"normalizer": {"type": "Sequence", "normalizers": steps}, "model": model}
    return source, Reference(json.dumps(source))


def cases(steps: list[Json], rng: random.Random, count: int) -> Json:
    source, reference = load(steps)
    rows = []
    for _ in range(count):
        t = text(rng)
        spans = [n for span in reference.tokenizer.encode(t).offsets for n in span]
        rows.append({"text": t, "normalized": reference.tokenizer.normalizer.normalize_str(t), "spans": spans})
    return {"tokenizer": source, "cases": rows}


def sweep(steps: list[Json], probe: str, last: int = 0x10FFFF) -> Json:
    """Returns the digest of the normalized probes for all characters up to last."""
    source, reference = load(steps)
    digest = hashlib.sha256()
    for first in range(0, last, 1024):
        chars = (chr(c) for c in range(first, first + 1024) if not 0xD800 <= c <= 0xDFFF)
        digest.update(
            reference.tokenizer.normalizer.normalize_str("".join(probe.replace("{}", c) for c in chars)).encode()
        )
    return {"tokenizer": source, "probe": probe, "last": last, "sha256": digest.hexdigest()}


def records(seed: int, chains: int, texts: int) -> Iterator[Json]:
    rng = random.Random(seed)
    for step in PLAIN:
        yield cases([step], rng, 8 * texts)
    for steps in [
        *([s] for s in OTHERS + LAST),
        [NFKD, ACCENTS],
        [NFD, LOWER],
        *([strip(True, True), s] for s in LAST),
    ]:
        yield cases(steps, rng, texts)
    for _ in range(chains):
        yield cases(rng.choices(PLAIN + PLAIN + OTHERS, k=rng.randint(2, 4)), rng, texts)
    for steps in [[NFC], [NFD], [NFKC], [NFKD], [bert(15)], [NMT, LOWER], [NFKD, ACCENTS]]:
        yield sweep(steps, "{}|")
    for steps in [[NFC], [NFKC]]:
        yield sweep(steps, "a\u0345{}\u0334|{}\u0323\u0301|", 0x1FFFF)
    for probe in GRAPHEME_PROBES:
        yield sweep([precompiled(RULES)], probe, 0x1FFFF)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=OUT, help="go test reads another file with -answers")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--chains", type=int, default=24)
    parser.add_argument("--texts", type=int, default=16)
    args = parser.parse_args()
    lines = "".join(json.dumps(r, separators=(",", ":")) + "\n" for r in records(args.seed, args.chains, args.texts))
    args.out.write_bytes(gzip.compress(lines.encode(), mtime=0))


if __name__ == "__main__":
    main()
