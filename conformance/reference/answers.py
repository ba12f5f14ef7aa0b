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
UNSPELLABLE = "\U0010fffd\ufdd0\U0010fffd"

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
    def controlled(self) -> Json:
        """The file with every control token marked special."""
        file: Json = json.loads(self.source) | {"truncation": None, "padding": None}
        own = dict(file["model"]["vocab"])
        for token in file["added_tokens"]:
            bracketed = re.fullmatch(r"(?s)<.*>|\[.*\]", token["content"]) is not None
            token["special"] |= bracketed and token["content"] not in own
        return file

    @cached_property
    def plain(self) -> Any:
        """The tokenizer that zero options stand for. Unless it is BPE, its model cannot spell a control token."""
        file = self.controlled
        tokenizer = tokenizers.Tokenizer.from_str(compact(file))
        tokenizer.encode_special_tokens = True
        model = file["model"]
        if isinstance(tokenizer.model, tokenizers.models.BPE):
            return tokenizer
        unknown = model.get("unk_id") if model.get("unk_token") is None else model["vocab"].get(model["unk_token"])
        barred = {i for i, token in tokenizer.get_added_tokens_decoder().items() if token.special} - {unknown}

        def spelling(text: str, i: int) -> str:
            return UNSPELLABLE + text if i in barred else text

        vocab: Any = model["vocab"]
        if isinstance(vocab, dict):
            vocab = {spelling(text, i): i for text, i in vocab.items()}
        else:
            vocab = [[spelling(text, i), score] for i, (text, score) in enumerate(vocab)]
        # Only the model is replaced, so the added tokens keep their ids.
        tokenizer.model = tokenizers.Tokenizer.from_str(compact(file | {"model": model | {"vocab": vocab}})).model
        return tokenizer

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Returns what Encode gives with zero options, except where BPE merges a control token."""
        return [e.ids for e in self.plain.encode_batch_fast(texts, add_special_tokens=False)]

    def answer(self, text: str) -> Json:
        """Returns every field of a case."""
        ids = self.plain.encode(text, add_special_tokens=False).ids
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
