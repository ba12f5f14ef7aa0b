"""Records what the reference's pre-tokenizers and decoders do in random chains.

Without arguments it writes the small answers that the tests read. With a seed, a scale and
a folder it writes larger ones there, for the tests' -answers flag.
"""

import json
import sys
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path
from random import Random

from reference import components as c
from reference import texts
from reference.answers import Json, Reference, write_cases

PLAN = Path(__file__).parent.parent / "internal" / "compiler" / "plan"
BEHAVIORS = ("Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous")
SCHEMES = ("always", "first", "never")
PATTERNS = (
    *map(c.literal, (" ", "-", "e", "  ", "▁", "''", "")),
    *map(c.regex, (r"\s+", r"\s", r"\d{1,3}", r"\p{L}+", r"[aeiou]*", r"\b", r" ?\w+", r"(?m:.)", r"^|\.$")),
    *map(c.regex, (c.GPT2, c.CL100K, c.CLIP)),
)
WORDS = (
    *("a", "b", "ab", "it", "do", "not", "do not", " do", "n't", "'", "'s", "'m", "'ve", "'re", ".", ",", "?", "!"),
    *(
        " ",
        "  ",
        " a ",
        "a ",
        "▁",
        "▁▁",
        "▁a",
        "a▁b",
        "▁.",
        "#",
        "##",
        "##a",
        "####",
        "##.",
        "</w>",
        "a</w>",
        "</",
        "w>",
    ),
    *(
        "a</w>b</w>",
        "|",
        "a|b",
        "<pad>",
        "a<pad>",
        "Ġ",
        "Ġa",
        "Ċ",
        "é",
        "éx",
        "ä",
        "¸",
        "Ń",
        "ä¸",
        "ðŁ",
        "ĺĢ",
        "ÿ",
        "中",
        "中é",
    ),
    *("<0x20>", "<0x41>", "<0xE4>", "<0xB8>", "<0xAD>", "<0xc3>", "<0xA9>", "<0xFF>", "<0x+A>", "<0xZZ>", "<0x", "41>"),
    *("<0xE2>", "<0x96>", "<0x81>", "\ufffd"),
)
RUNS = (("<0xE4>", "<0xB8>", "<0xAD>"), ("<0xc3>", "<0xA9>"), ("<0xE2>", "<0x96>", "<0x81>"), ("ä¸", "Ń"), ("ðŁ", "ĺĢ"))
SPECIALS = ("<s>", "<pad>")


def word_level(vocab: dict[str, int]) -> Json:
    return c.step("WordLevel", vocab=vocab, unk_token="a")


def pre_tokenizer(rng: Random) -> Json:
    def flip() -> bool:
        return rng.random() < 0.5

    if rng.random() < 0.35:
        return c.split(rng.choice(PATTERNS), rng.choice(BEHAVIORS), flip())
    return rng.choice(
        (
            *map(c.step, ("BertPreTokenizer", "Whitespace", "WhitespaceSplit", "UnicodeScripts")),
            *(c.metaspace(rng.choice(SCHEMES), flip(), marker) for marker in ("▁", rng.choice("_e "))),
            c.byte_level(prefix_space=flip(), use_regex=flip()),
            c.step("Punctuation", behavior=rng.choice(BEHAVIORS)),
            c.step("Digits", individual_digits=flip()),
            c.step("CharDelimiterSplit", delimiter=rng.choice(" e-▁")),
            c.step("FixedLength", length=rng.randint(1, 6)),
        )
    )


def pieces(steps: list[Json], samples: list[str]) -> Json:
    source = c.tokenizer(word_level({"a": 0}), pre_tokenizers=steps)
    split = Reference(json.dumps(source)).tokenizer.pre_tokenizer.pre_tokenize_str
    cases = []
    for text in samples:
        byte_at = [0, *accumulate(len(char.encode()) for char in text)]
        found = split(text)
        spans = [[byte_at[start], byte_at[end]] for _, (start, end) in found]
        cases.append({"text": text, "pieces": [piece for piece, _ in found], "spans": spans})
    return {"tokenizer": source, "cases": cases}


def pre_tokenizer_answers(rng: Random, scale: int) -> Iterator[Json]:
    chains = [[c.split(c.regex("-|x*"), behavior, invert)] for behavior in BEHAVIORS for invert in (False, True)]
    chains += [[c.step("WhitespaceSplit"), c.metaspace("always", split)] for split in (False, True)]
    chains += [[pre_tokenizer(rng) for _ in range(rng.randint(1, 3))] for _ in range(80 * scale)]
    for steps in chains:
        samples = ["a--b -x c ", " ▁a  b▁", *(texts.short(rng, ()) for _ in range(4))]
        yield pieces(steps, samples)
        # Single characters show how each one is aligned.
        yield pieces([*steps, c.step("FixedLength", length=1)], samples[1:3])


def strip(content: str, start: int, stop: int) -> Json:
    return c.step("Strip", content=content, start=start, stop=stop)


def decoder(rng: Random) -> Json:
    pattern = rng.choice(
        (*map(c.literal, ("▁", "▁", " ", "</w>", "ab", "aa", "")), *map(c.regex, (" +", "^ ", "a*", r"b\b")))
    )
    return rng.choice(
        (
            *map(c.step, ("Fuse", "Fuse", "ByteFallback", "ByteFallback")),
            c.byte_level(),
            c.metaspace(rng.choice(SCHEMES), True),
            c.replace(pattern, rng.choice(("", " ", " ", "é_"))),
            strip(rng.choice(" ▁a"), rng.randrange(3), rng.choice((0, 0, 1, 2))),
            c.step("WordPiece", prefix=rng.choice(("##", "##", "▁", "")), cleanup=rng.random() < 0.5),
            c.step("BPEDecoder", suffix=rng.choice(("</w>", "</w>", "a", ""))),
            c.step(
                "CTC", pad_token="<pad>", word_delimiter_token=rng.choice(("|", "|", "")), cleanup=rng.random() < 0.5
            ),
        )
    )


def decoded(rng: Random, steps: list[Json] | None, count: int) -> Json:
    vocab = {word: i + (i > 9) for i, word in enumerate(("<s>", *WORDS))}  # 10 is a gap
    source = c.tokenizer(word_level(vocab), tokens=c.specials(*SPECIALS))
    source["decoder"] = None if steps is None else c.step("Sequence", decoders=steps)
    decode = Reference(json.dumps(source)).tokenizer.decode
    cases = []
    for _ in range(count):
        ids: list[int] = []
        for _ in range(rng.choice((0, 1, 2, 3, 5, 8, 20))):
            run = [vocab[word] for word in rng.choice(RUNS)]
            ids += rng.choice(
                (run, ids[-1:], [rng.choice((0, 10, 999))], *([rng.choice([*vocab.values()])] for _ in range(7)))
            )
        skip = rng.random() < 0.5
        try:
            cases.append({"ids": ids, "skip": skip, "text": decode(ids, skip_special_tokens=skip)})
        except BaseException as error:  # Strip panics on a token that it would use up
            if type(error).__name__ != "PanicException":
                raise
    return {"tokenizer": source, "cases": cases}


def decoder_answers(rng: Random, scale: int) -> Iterator[Json]:
    gemma = [c.replace(c.literal("▁"), " "), c.step("ByteFallback"), c.step("Fuse")]
    published: tuple[list[Json] | None, ...] = (
        *(None, [], gemma, [*gemma, strip(" ", 1, 0)], [c.byte_level()], [c.metaspace("always", True)]),
        *([c.step("WordPiece", prefix="##", cleanup=True)], [c.step("BPEDecoder", suffix="</w>")]),
    )
    for steps in published:
        yield decoded(rng, steps, 40 * scale)
    for _ in range(150 * scale):
        yield decoded(rng, [decoder(rng) for _ in range(rng.randint(1, 4))], 10)


def main(seed: str = "1", scale: str = "1", folder: str = "") -> None:
    answers: dict[str, Callable[[Random, int], Iterator[Json]]] = {
        "pretokenizer": pre_tokenizer_answers,
        "decoder": decoder_answers,
    }
    for name, answer in answers.items():
        path = Path(folder, f"{name}.jsonl.gz") if folder else PLAN / name / "testdata" / "answers.jsonl.gz"
        path.parent.mkdir(exist_ok=True)
        write_cases(path, answer(Random(int(seed)), int(scale)))


if __name__ == "__main__":
    main(*sys.argv[1:])
