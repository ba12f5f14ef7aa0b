"""Trains small models. The reference's own trainers break ties by hash order, so they never repeat a result."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from tokenizers.pre_tokenizers import ByteLevel

from .answers import Json, Reference, compact
from .components import step, tokenizer

TEXT = (Path(__file__).parent.parent / "testdata" / "training.txt").read_text(encoding="utf-8")
BYTE_ALPHABET: list[str] = sorted(ByteLevel.alphabet())
BYTE_TOKENS = [f"<0x{b:02X}>" for b in range(256)]

Pair = tuple[str, str]


def words(normalizers: Sequence[Json], pre_tokenizers: Sequence[Json]) -> Counter[str]:
    """Counts the pieces that a pipeline makes of the training text."""
    empty = step("WordLevel", vocab={}, unk_token="")
    pipeline = Reference(compact(tokenizer(empty, normalizers=normalizers, pre_tokenizers=pre_tokenizers))).tokenizer
    counts: Counter[str] = Counter()
    for line in TEXT.splitlines(keepends=True):
        text = pipeline.normalizer.normalize_str(line) if normalizers else line
        pieces = [piece for piece, _ in pipeline.pre_tokenizer.pre_tokenize_str(text)] if pre_tokenizers else [text]
        counts.update(filter(None, pieces))
    return counts


def numbered(tokens: Iterable[str]) -> dict[str, int]:
    """Numbers tokens in order of first appearance."""
    return {token: i for i, token in enumerate(dict.fromkeys(tokens))}


def _merged(symbols: list[str], pair: Pair, result: str) -> list[str]:
    out: list[str] = []
    for symbol in symbols:
        if out and (out[-1], symbol) == pair:
            out[-1] = result
        else:
            out.append(symbol)
    return out


def _learn(counts: Counter[str], size: int, prefix: str, suffix: str) -> tuple[list[str], list[Pair]]:
    """Returns the starting symbols and each merge's result, and the merges, commonest pair first."""
    spelt = {word: [word[0], *(prefix + c for c in word[1:])] for word in counts}
    pairs: Counter[Pair] = Counter()
    holders: dict[Pair, dict[str, None]] = defaultdict(dict)

    def tally(word: str, sign: int) -> None:
        for pair in pairwise(spelt[word]):
            pairs[pair] += sign * counts[word]
            holders[pair][word] = None

    for word, symbols in spelt.items():
        symbols[-1] += suffix
        tally(word, +1)
    tokens = sorted({symbol for symbols in spelt.values() for symbol in symbols})
    merges: list[Pair] = []
    while len(merges) < size and pairs and pairs[best := max(pairs, key=pairs.__getitem__)] > 0:
        merges.append(best)
        tokens.append(best[0] + best[1].removeprefix(prefix))
        for word in list(holders[best]):
            tally(word, -1)
            spelt[word] = _merged(spelt[word], best, tokens[-1])
            tally(word, +1)
    return tokens, merges


def bpe(counts: Counter[str], size: int, first: Sequence[str], **options: Any) -> Json:
    """Returns a BPE model of up to size merges, whose vocabulary starts with first."""
    prefix, suffix = options.get("continuing_subword_prefix") or "", options.get("end_of_word_suffix") or ""
    tokens, merges = _learn(counts, size, prefix, suffix)
    return step("BPE", **options, vocab=numbered([*first, *tokens]), merges=[list(pair) for pair in merges])


def add_every_split(model: Json) -> None:
    """Lists each way to join two tokens into a third, as files converted from ranks or scores do."""
    vocab = model["vocab"]
    results = dict.fromkeys(left + right for left, right in model["merges"])
    splits = ([token[:i], token[i:]] for token in results for i in range(1, len(token)))
    model["merges"] = [pair for pair in splits if pair[0] in vocab and pair[1] in vocab]


def word_piece(counts: Counter[str], size: int, first: Sequence[str], unk: str, prefix: str, longest: int) -> Json:
    tokens, _ = _learn(counts, size, prefix, "")
    return step(
        "WordPiece",
        unk_token=unk,
        continuing_subword_prefix=prefix,
        max_input_chars_per_word=longest,
        vocab=numbered([*first, *tokens]),
    )


def unigram(counts: Counter[str], size: int, first: Sequence[str], unk: str, byte_fallback: bool = False) -> Json:
    """Returns a Unigram model scored by frequency, so that it has many ties."""
    tokens, _ = _learn(counts, size, "", "")
    text = "\0".join(counts.elements())
    scores = dict.fromkeys(first, 0.0) | {t: round(math.log(text.count(t) / len(text)), 15) for t in tokens}
    vocab = [list(entry) for entry in scores.items()]
    return step("Unigram", unk_id=list(scores).index(unk), vocab=vocab, byte_fallback=byte_fallback)


def word_level(counts: Counter[str], size: int, first: Sequence[str], unk: str) -> Json:
    return step("WordLevel", vocab=numbered([*first, *(word for word, _ in counts.most_common(size))]), unk_token=unk)
