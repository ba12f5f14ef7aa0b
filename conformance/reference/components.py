"""Spells the parts of a tokenizer.json."""

from collections.abc import Sequence
from typing import Any

from .answers import Json

_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"

GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
CL100K = _CONTRACTION + "|" + _LEAD + r"\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|" + _SPACES
QWEN = CL100K.replace("{1,3}", "")
O200K = (
    f"{_LEAD}{_UPPER}*{_LOWER}+{_CONTRACTION}?|{_LEAD}{_UPPER}+{_LOWER}*{_CONTRACTION}?|"
    r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|" + _SPACES
)
TEKKEN = O200K.replace(_CONTRACTION + "?", "").replace("{1,3}", "")
DEEPSEEK = (
    r"\p{N}{1,3}",
    "[一-龥\u3040-ゟ゠-ヿ]+",
    r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+|"""
    r" ?[\p{P}\p{S}]+[\r\n]*|" + _SPACES,
)
CLIP = r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"

MARKER = "▁"
ADDED_FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")


def step(kind: str, **fields: Any) -> Json:
    """Returns a component of any kind."""
    return {"type": kind, **fields}


def regex(pattern: str) -> Json:
    return {"Regex": pattern}


def literal(text: str) -> Json:
    return {"String": text}


def split(pattern: Json, behavior: str = "Isolated", invert: bool = False) -> Json:
    return step("Split", pattern=pattern, behavior=behavior, invert=invert)


def replace(pattern: Json, content: str) -> Json:
    return step("Replace", pattern=pattern, content=content)


def byte_level(prefix_space: bool = False, trim: bool = False, use_regex: bool = False) -> Json:
    return step("ByteLevel", add_prefix_space=prefix_space, trim_offsets=trim, use_regex=use_regex)


def metaspace(scheme: str, splits: bool, marker: str = MARKER) -> Json:
    return step("Metaspace", replacement=marker, prepend_scheme=scheme, split=splits)


def added(content: str, *flags: str) -> Json:
    """Returns an added token with the named flags set."""
    return {"content": content, **{flag: flag in flags for flag in ADDED_FLAGS}}


def specials(*contents: str) -> list[Json]:
    return [added(content, "special") for content in contents]


def template(single: str, pair: str, ids: dict[str, int]) -> Json:
    """Returns a TemplateProcessing from spellings such as "[CLS] A [SEP] B:1 [SEP]:1"."""

    def pieces(spelling: str) -> list[Json]:
        parts = [word.partition(":") for word in spelling.split()]
        return [
            {"SpecialToken" if name in ids else "Sequence": {"id": name, "type_id": int(type_id or 0)}}
            for name, _, type_id in parts
        ]

    tokens = {name: {"id": name, "ids": [i], "tokens": [name]} for name, i in ids.items()}
    return step("TemplateProcessing", single=pieces(single), pair=pieces(pair), special_tokens=tokens)


def chain(field: str, steps: Sequence[Json]) -> Json | None:
    """Returns nothing, the one step, or a Sequence that lists the steps under field."""
    if len(steps) <= 1:
        return steps[0] if steps else None
    return step("Sequence", **{field: list(steps)})


def tokenizer(
    model: Json,
    *,
    normalizers: Sequence[Json] = (),
    pre_tokenizers: Sequence[Json] = (),
    processors: Sequence[Json] = (),
    decoders: Sequence[Json] = (),
    tokens: Sequence[Json] = (),
) -> Json:
    """Returns a whole file, with added tokens numbered as the reference numbers them."""
    vocab = model["vocab"]
    ids = dict(vocab) if isinstance(vocab, dict) else {token: i for i, (token, _) in enumerate(vocab)}
    new = dict.fromkeys(token["content"] for token in tokens if token["content"] not in ids)
    ids.update({content: len(vocab) + i for i, content in enumerate(new)})
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [{"id": ids[token["content"]], **token} for token in tokens],
        "normalizer": chain("normalizers", normalizers),
        "pre_tokenizer": chain("pretokenizers", pre_tokenizers),
        "post_processor": chain("processors", processors),
        "decoder": chain("decoders", decoders),
        "model": model,
    }
