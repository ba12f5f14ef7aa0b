"""Each Python peer's fastest calls.

They were chosen by timing the alternatives. A call for each document beats one call for a corpus,
whose result is megabytes of new memory. Ids stay in native buffers, never Python lists.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any


def _same(value: Any) -> Any:
    return value


@dataclass(frozen=True)
class Peer:
    """A loaded tokenizer."""

    encode: Callable[[Any], Any]  # one document, on this thread
    encode_batch: Callable[[Sequence[Any]], Any]  # many texts, on every core that the process may use
    decode: Callable[[Any], Any]
    ids: Callable[[Any], Any] = _same  # from encode's result to a sequence of ids
    decodable: Callable[[Any], Any] = _same  # from encode's result to what decode takes fastest
    takes_bytes: bool = False
    feels_page_faults: bool = True  # at a few MB/s they are lost in the rest
    short_batch: int = 80  # how many short texts go to one encode_batch


def gigatoken(path: Path) -> Peer:
    from gigatoken.gigatoken_rs import load_hf_json

    t = load_hf_json(path.read_bytes())
    return Peer(t.encode, t.encode_batch, t.decode, takes_bytes=True, short_batch=10_000)


def fastokens(path: Path) -> Peer:
    from fastokens import Tokenizer

    t = Tokenizer.from_file(str(path))

    def ids(flat: tuple[bytes, bytes]) -> list[int]:
        return memoryview(flat[0]).cast("I").tolist()

    return Peer(lambda text: t.encode_batch_flat([text]), t.encode_batch_flat, t.decode, ids, ids)


def tokenizers(path: Path) -> Peer:
    # Not imported by name, because mypy would check it against the reference's version.
    t = import_module("tokenizers").Tokenizer.from_file(path).compile()
    return Peer(
        lambda text: t.encode(text, add_special_tokens=False),
        lambda texts: t.encode_batch(texts, add_special_tokens=False),
        lambda encoding: t.decode(encoding, False),
        ids=lambda encoding: encoding.ids,
    )


def reference(path: Path) -> Peer:
    from tokenizers import Tokenizer

    t = Tokenizer.from_file(str(path))
    return Peer(
        lambda text: t.encode_batch_fast([text], add_special_tokens=False),
        lambda texts: t.encode_batch_fast(texts, add_special_tokens=False),
        lambda ids: t.decode(ids, False),
        ids=lambda batch: batch[0].ids,
        decodable=lambda batch: batch[0].ids,
        feels_page_faults=False,
    )


def tokie(path: Path) -> Peer:
    from tokie import Tokenizer

    t = Tokenizer.from_json(str(path))
    return Peer(
        lambda text: t.encode(text, False),
        lambda texts: t.encode_batch_flat(texts, False),
        t.decode_bytes,
        ids=lambda encoding: encoding.ids,
        decodable=lambda encoding: encoding.ids,
    )


def quicktok(path: Path) -> Peer:
    from quicktok import get_encoding

    # It reads no tokenizer.json, but has these vocabularies built in.
    names = {"cl100k": "cl100k_base", "gpt-oss": "o200k_harmony", "llama-3": "llama3", "qwen3": "qwen3"}
    if path.stem not in names:
        raise ValueError("not a built-in encoding")
    t = get_encoding(names[path.stem])
    return Peer(
        lambda text: t.encode_batch([text], 1),
        t.encode_batch,
        t.decode_bytes,
        ids=lambda flat: flat[0],
        decodable=lambda flat: flat[0].tolist(),
    )


LOADERS = {load.__name__: load for load in (gigatoken, fastokens, tokenizers, reference, tokie, quicktok)}
