"""Rebuilds testdata/odd: a few small tokenizers that have, between them, the steps that no family has."""

from collections.abc import Callable
from pathlib import Path
from random import Random

from differential import answered
from reference import charsmap, texts, training
from reference import components as c
from reference.answers import Json, Reference, compact, write_cases
from reference.components import literal, regex, replace, specials, split, step
from reference.training import BYTE_ALPHABET, TEXT

OUTPUT = Path(__file__).parent / "testdata/odd"
SIZE = 200
UNK = "<unk>"
FIRST = [UNK, "<s>"]


def aliased() -> Json:
    """Has two tokens for one id, a pattern that looks far ahead, and a chain of decoders."""
    normalizers = [step("NFKD"), replace(regex(r"\d{1,3}(?=(?:\d{3})+\b)"), "#"), step("Nmt")]
    pre = [step("WhitespaceSplit"), step("Punctuation", behavior="Contiguous")]
    model = training.word_piece(training.words(normalizers, pre), SIZE, FIRST, UNK, "@", 12)
    model["vocab"]["q"] = model["vocab"]["@q"] = model["vocab"]["z"] = len(model["vocab"]) + 5
    decoders = [
        step("CTC", pad_token=UNK, word_delimiter_token="|", cleanup=True),
        step("WordPiece", prefix="@", cleanup=False),
        step("Fuse"),
        replace(regex(r"e(?=\w+s\b)"), "E"),
        step("Strip", content=" ", start=1, stop=0),
    ]
    return c.tokenizer(model, normalizers=normalizers, pre_tokenizers=pre, decoders=decoders, tokens=specials(*FIRST))


def aligned() -> Json:
    """Spells bytes in the normalizer, cuts at fixed lengths, and has a template that repeats the text."""
    normalizers = [step("Strip", strip_left=True, strip_right=True), step("ByteLevel")]
    pre = [step("CharDelimiterSplit", delimiter="Ġ"), step("FixedLength", length=5)]
    return c.tokenizer(
        training.unigram(training.words(normalizers, pre), SIZE, FIRST, UNK),
        normalizers=normalizers,
        pre_tokenizers=pre,
        processors=[c.template("A <s> A:1 <s>", "A B", {"<s>": 1})],
        tokens=specials(*FIRST),
    )


def affixes() -> Json:
    """Splits by script and after ByteLevel, and has a BPE with a prefix and a suffix."""
    normalizers = [step("Precompiled", precompiled_charsmap=charsmap.build(charsmap.RULES))]
    pre = [
        step("UnicodeScripts"),
        step("Digits", individual_digits=False),
        c.byte_level(prefix_space=True),
        split(literal("e"), "MergedWithNext"),
    ]
    options = {"unk_token": UNK, "fuse_unk": True, "continuing_subword_prefix": "##", "end_of_word_suffix": "</w>"}
    return c.tokenizer(
        training.bpe(training.words(normalizers, pre), SIZE, [*FIRST, *BYTE_ALPHABET], **options),
        normalizers=normalizers,
        pre_tokenizers=pre,
        decoders=[step("BPEDecoder", suffix="</w>")],
        tokens=specials(*FIRST),
    )


def shared_ids(file: Json) -> set[int]:
    ids = list(file["model"]["vocab"].values()) if isinstance(file["model"]["vocab"], dict) else []
    return {i for i in ids if ids.count(i) > 1}


def record(build: Callable[[], Json]) -> None:
    name, file = build.__name__, build()
    source = compact(file) + "\n"
    rng = Random(name)
    inputs = [
        *texts.EDGES,
        "a quiz of 1234567 or 12345 questions",
        *filter(None, TEXT.splitlines()[::6]),
        *(texts.short(rng, FIRST) for _ in range(40)),
        texts.long(rng, FIRST, 10_000),
    ]
    # The reference decodes an id of two tokens differently from one load to the next.
    shared = shared_ids(file)
    cases = [
        case if shared.isdisjoint(case["full_ids"]) else {"text": case["text"], "ids": case["ids"]}
        for case in answered(Reference(source), inputs)
    ]
    (OUTPUT / f"{name}.json").write_text(source, encoding="utf-8")
    write_cases(OUTPUT / f"{name}.jsonl.gz", cases)


def main() -> None:
    OUTPUT.mkdir(exist_ok=True)
    for build in (aliased, aligned, affixes):
        record(build)


if __name__ == "__main__":
    main()
