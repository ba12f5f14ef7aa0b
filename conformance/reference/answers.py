"""Asks the reference, and writes its answers in the format that the Go harness reads."""

import gzip
import hashlib
import json
import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

import tokenizers

VERSION = "0.23.3"
DIGEST_DOCUMENTS = 250
DIGEST_HEADER = "model\tcorpus\tdocuments\ttokens\tsha256\n"

Json = dict[str, Any]


class Reference:
    """One tokenizer.json, loaded with stored truncation and padding off."""

    def __init__(self, source: str) -> None:
        if tokenizers.__version__ != VERSION:
            raise SystemExit(f"the reference is tokenizers {VERSION}, but {tokenizers.__version__} is installed")
        self.tokenizer = tokenizers.Tokenizer.from_str(source)
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.source = source

    @cached_property
    def guarded(self) -> tuple[Any, set[int]]:
        """The tokenizer with every control token marked special, and the ids of those but the unknown token."""
        file = json.loads(self.source)
        model = file["model"]
        own = dict(model["vocab"])
        for token in file["added_tokens"]:
            bracketed = re.fullmatch(r"(?s)<.*>|\[.*\]", token["content"]) is not None
            token["special"] |= bracketed and token["content"] not in own
        tokenizer = tokenizers.Tokenizer.from_str(compact({**file, "truncation": None, "padding": None}))
        tokenizer.encode_special_tokens = True
        unknown = model.get("unk_id") if model.get("unk_token") is None else own.get(model["unk_token"])
        return tokenizer, {i for i, token in tokenizer.get_added_tokens_decoder().items() if token.special} - {unknown}

    def untrusted(self, text: str) -> list[int] | None:
        """Returns what Encode gives with Untrusted, or None where the model itself spells a control token."""
        tokenizer, controls = self.guarded
        ids: list[int] = tokenizer.encode(text, add_special_tokens=False).ids
        return ids if controls.isdisjoint(ids) else None

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Returns what Encode gives with zero options."""
        self.tokenizer.encode_special_tokens = True
        return [e.ids for e in self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def answer(self, text: str) -> Json:
        """Returns every field of a case."""
        self.tokenizer.encode_special_tokens = True
        ids = self.tokenizer.encode(text, add_special_tokens=False).ids
        self.tokenizer.encode_special_tokens = False
        full = self.tokenizer.encode(text)
        split = self.tokenizer.encode(text.split(" "), is_pretokenized=True)
        byte_at = [0, *accumulate(len(c.encode()) for c in text)]
        # An offset that the reference cannot place on a character stays in bytes, and may pass the end.
        placed = all(offset < len(byte_at) for span in full.offsets for offset in span)
        return {
            "text": text,
            "ids": ids,
            "full_ids": full.ids,
            "full_spans": [[byte_at[start], byte_at[end]] for start, end in full.offsets] if placed else None,
            "decoded": self.tokenizer.decode(full.ids, skip_special_tokens=False),
            "decoded_skip": self.tokenizer.decode(full.ids, skip_special_tokens=True),
            "untrusted_ids": self.untrusted(text),
            "full_words": [-1 if word is None else word for word in full.word_ids],
            "split_ids": split.ids,
            "split_words": [-1 if word is None else word for word in split.word_ids],
        }

    def digest_row(self, model: str, corpus: Path) -> str:
        """Returns the line of corpus.tsv for the first documents of a corpus."""
        rows = self.ids(list(islice(documents(read(corpus)), DIGEST_DOCUMENTS)))
        ids = [i for row in rows for i in row]
        digest = hashlib.sha256(struct.pack(f"<{len(ids)}I", *ids)).hexdigest()
        return f"{model}\t{corpus.name.split('.')[0]}\t{len(rows)}\t{len(ids)}\t{digest}\n"


def documents(text: bytes) -> Iterator[str]:
    """Cuts text after the first space or line feed at or past each 10,000th byte."""
    return (m.group().decode() for m in re.finditer(rb"(?s).{1,9999}[^ \n]*[ \n]?", text))


def read(path: Path) -> bytes:
    """Returns a file's content, unpacked if it is gzipped."""
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def compact(value: Any) -> str:
    """Returns JSON without white space or needless escapes."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def write_cases(path: Path, cases: Iterable[Json], level: int = 9) -> None:
    """Writes gzipped JSON Lines whose bytes depend on the cases alone."""
    lines = "".join(compact(case) + "\n" for case in cases)
    path.write_bytes(gzip.compress(lines.encode(), level, mtime=0))
