"""Rebuilds the loading.json of package hfjson: odd spellings of a file, and what the reference makes of each."""

import json
import struct
from pathlib import Path
from random import Random
from typing import Any

from tokenizers import Tokenizer

from reference.answers import compact

OUTPUT = Path(__file__).parent.parent / "internal/compiler/formats/hfjson/testdata/loading.json"

VOCAB = {"a": 0, "b": 1, "ab": 2, "##b": 3, "?": 4, "\r": 5, "\u00a0": 6, "\r\u00a0": 7, "ba": 8}
MARKERS = {"sep": ["?", 4], "cls": ["a", 0]}
FLAGS = {"trim_offsets": True, "add_prefix_space": False}
REPLACE = {"pattern": {"Regex": " +"}, "content": "_"}
TEMPLATE = {
    "single": [{"SpecialToken": {"id": "x", "type_id": 2}}, {"Sequence": {"id": "A", "type_id": 1}}],
    "pair": [{"Sequence": {"id": "B", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 1}}],
    "special_tokens": {"x": {"id": "x", "ids": [4, 1], "tokens": ["?", "b"]}},
}


def bpe(merges: list[Any], **options: Any) -> dict[str, Any]:
    return {"vocab": VOCAB, "merges": merges, **options}


def added(content: str, *flags: str) -> dict[str, Any]:
    names = ("single_word", "lstrip", "rstrip", "normalized", "special")
    return {"id": 1, "content": content} | {name: name in flags for name in names}


SPELLINGS: dict[str, dict[str, Any]] = {
    "untyped BPE": {"model": bpe([["a", "b"]], unk_token="?", max_input_chars_per_word=3)},
    "merges as strings": {"model": bpe(["#version: 0.2", "b a", "\r \u00a0", "#version 2", "a b"])},
    "repeated merge": {"model": bpe(["a b", "b a", "a b"])},
    "merge with prefix": {"model": bpe(["a ##b"], continuing_subword_prefix="##")},
    "null options": {"model": bpe([], dropout=None, unk_token=None, fuse_unk=None, ignore_merges=None)},
    "zero dropout": {"model": bpe([], dropout=0.0)},
    "untyped WordPiece": {
        "model": {"vocab": VOCAB, "unk_token": "?", "continuing_subword_prefix": "##", "max_input_chars_per_word": 7}
    },
    "untyped WordLevel": {"model": {"vocab": VOCAB, "unk_token": "?", "continuing_subword_prefix": "##"}},
    "untyped Unigram": {"model": {"vocab": [["?", 0], ["a", -1.5], ["a", -2]], "unk_id": 0}},
    "untyped normalizers": {
        "normalizer": {
            "normalizers": [
                {"clean_text": True, "handle_chinese_chars": False, "lowercase": True},
                {"type": "Bert", "clean_text": False, "handle_chinese_chars": True, "lowercase": False},
                {"strip_left": True, "strip_right": False, "prepend": "x"},
                {"normalizers": [REPLACE, {"prepend": "_"}]},
            ]
        }
    },
    "pre-tokenizer defaults": {
        "pre_tokenizer": {
            "type": "Sequence",
            "pretokenizers": [
                {"type": "ByteLevel", **FLAGS},
                {"type": "Punctuation"},
                {"type": "FixedLength"},
                {"type": "Metaspace", "replacement": "_", "add_prefix_space": True, "str_rep": "x"},
                {"type": "Metaspace", "replacement": "_", "add_prefix_space": False, "prepend_scheme": "never"},
            ],
        }
    },
    "untyped decoders": {
        "decoder": {
            "type": "Sequence",
            "decoders": [
                {"suffix": "</w>"},
                {"prefix": "##", "cleanup": True},
                {"pad_token": "a", "word_delimiter_token": "b", "cleanup": False},
                REPLACE,
                {"content": " ", "start": 1, "stop": 2},
            ],
        }
    },
    "unknown types": {
        "normalizer": {"type": "New", "normalizers": [{"type": 5, **REPLACE}]},
        "post_processor": {"type": "New", **MARKERS},
        "decoder": {"type": "New", "suffix": "</w>"},
    },
    "Roberta without flags": {"post_processor": {"type": "RobertaProcessing", **MARKERS}},
    "Roberta with one flag": {"post_processor": {"type": "RobertaProcessing", "trim_offsets": True, **MARKERS}},
    "Bert with flags": {"post_processor": {"type": "BertProcessing", **MARKERS, **FLAGS}},
    "untyped template": {"post_processor": TEMPLATE},
    "mistyped template": {"post_processor": {"type": "BertProcessing", **TEMPLATE}},
    "truncation without direction": {"truncation": {"max_length": 9, "strategy": "OnlyFirst", "stride": 2}},
    "added ids": {"added_tokens": [added("X"), added(""), added("ab", "lstrip"), added("Y"), added("X", "rstrip")]},
    "added ids in a gap": {
        "model": {"vocab": {"a": 0, "b": 1, "c": 4}, "merges": []},
        "added_tokens": [added("c"), added("X"), added("Y"), added("Z")],
    },
    "added ids after repeats": {
        "model": {"vocab": [["?", 0], ["a", -1], ["a", -2]], "unk_id": 0},
        "added_tokens": [added("X"), added("a")],
    },
}


def spelling(parts: dict[str, Any]) -> dict[str, Any]:
    file = {"model": bpe([])} | parts
    return {"file": file, "saved": json.loads(Tokenizer.from_str(json.dumps(file)).to_str())}


def scores() -> dict[str, str]:
    """Returns numbers as a file may spell them, with the bits of the score that each becomes."""
    rng = Random(1)
    numbers = ["0", "-0.0", "-7", "1E2", "1.5e+300", "-1e-320", "1e-400", "0e999", "18446744073709551616.05"]
    numbers += [repr(-20 * rng.random()) for _ in range(40)]
    for _ in range(60):
        whole, fraction = (rng.randrange(10 ** rng.choice((1, 18, 24))) for _ in range(2))
        numbers.append(f"{whole}.{fraction}e{rng.randint(-60, 60)}")
    vocab = ",".join(f'["{i}",{number}]' for i, number in enumerate(numbers))
    saved = json.loads(Tokenizer.from_str(f'{{"model":{{"vocab":[{vocab}]}}}}').to_str())["model"]["vocab"]
    return {number: struct.pack(">d", score).hex() for number, (_, score) in zip(numbers, saved, strict=True)}


def main() -> None:
    lines = ",\n".join(f"{compact(name)}:{compact(spelling(parts))}" for name, parts in SPELLINGS.items())
    OUTPUT.write_text(f'{{"spellings":{{\n{lines}\n}},\n"scores":{compact(scores())}}}\n', encoding="utf-8")


if __name__ == "__main__":
    main()
