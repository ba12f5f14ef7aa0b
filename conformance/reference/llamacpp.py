"""llama.cpp as the reference for GGUF files. LLAMA_CPP names the folder that the Makefile builds it in."""

import ctypes
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gguf

RELEASE = "llama_cpp_python-0.3.36"  # has commit 0c1e57098, which is newer than conda-forge's builds


class _Parameters(ctypes.Structure):
    """llama_model_params of RELEASE, which has its flags last."""

    _fields_ = (("others", ctypes.c_uint64 * 9), ("vocab_only", ctypes.c_bool), ("flags", ctypes.c_bool * 7))


_QUIET = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p)(lambda *_: None)


class UnknownError(Exception):
    """llama.cpp does not load the file."""


class Vocabulary:
    """The tokenizer of one file."""

    def __init__(self, path: Path) -> None:
        home = Path(os.environ["LLAMA_CPP"])
        if not (home / RELEASE).is_dir():
            raise SystemExit(f"the reference is the llama.cpp in {RELEASE}; remove {home} and run make again")
        self.lib = lib = ctypes.CDLL(str(home / "build/bin/libllama.so"))
        lib.llama_log_set(_QUIET, None)
        lib.llama_model_default_params.restype = _Parameters
        lib.llama_model_load_from_file.restype = lib.llama_model_get_vocab.restype = ctypes.c_void_p
        parameters = lib.llama_model_default_params()
        parameters.vocab_only = True
        model = lib.llama_model_load_from_file(bytes(path), parameters)
        if not model:
            raise UnknownError(path)
        self.vocab = ctypes.c_void_p(lib.llama_model_get_vocab(ctypes.c_void_p(model)))

    def encode(self, text: str, full: bool) -> list[int]:
        data = text.encode()
        ids = (ctypes.c_int32 * (4 * len(data) + 16))()
        return ids[: self.lib.llama_tokenize(self.vocab, data, len(data), ids, len(ids), full, full)]

    def stops(self) -> list[int]:
        return self._where(self.lib.llama_vocab_is_eog)

    def controls(self) -> list[int]:
        return self._where(self.lib.llama_vocab_is_control)

    def _where(self, test: Any) -> list[int]:
        test.restype = ctypes.c_bool
        return [i for i in range(self.lib.llama_vocab_n_tokens(self.vocab)) if test(self.vocab, i)]


def write(path: Path, tokens: Sequence[str], types: Sequence[int], **values: Any) -> None:
    """Writes a file with no weights. Each of values goes under tokenizer.ggml."""
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_chat_template("{% for m in messages %}{{ m.content + eos_token }}{% endfor %}")
    for key, value in {"tokens": list(tokens), "token_type": [int(t) for t in types], **values}.items():
        kind = gguf.GGUFValueType.UINT32 if key.endswith("_id") else gguf.GGUFValueType.get_type(value)
        kind = gguf.GGUFValueType.ARRAY if isinstance(value, bytes) else kind
        writer.add_key_value(f"tokenizer.ggml.{key}", value, kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
