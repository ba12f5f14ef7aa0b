"""Prints the seconds that gigatoken takes from a JSON Lines file to saved arrays, without its loading.

Usage: bulk.py TOKENIZER_JSON FILE NAME. It fails unless the ids are those that tokgen saved under NAME.
"""

import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from gigatoken.gigatoken_rs import JsonlFileSource, load_hf_json


def saving(path: Path, array: Any, dtype: Any) -> float:
    start = time.perf_counter()
    np.save(path, array.astype(dtype, copy=False))
    seconds = time.perf_counter() - start
    path.unlink()
    return seconds


def main(model: str, file: str, name: str) -> None:
    # encode_files would import awkward, and the first calls set up tables and threads.
    import_module("awkward")
    tokenizer = load_hf_json(Path(model).read_bytes())
    tokenizer.encode(b"a")
    tokenizer.encode_batch([b"a"])

    start = time.perf_counter()
    documents = tokenizer.encode_files(JsonlFileSource([file])).layout
    ids = np.asarray(documents.content.data)
    offsets = np.asarray(documents.offsets.data)
    seconds = time.perf_counter() - start

    wanted = np.load(f"{name}.npy", mmap_mode="r")
    output = Path(f"{name}.peer.npy")
    # Narrowing costs a pass and spares half the writing. The faster way counts.
    seconds += min(saving(output, ids, dtype) for dtype in {ids.dtype, wanted.dtype})
    seconds += saving(output, offsets, offsets.dtype)
    if not np.array_equal(ids, wanted) or not np.array_equal(offsets, np.load(f"{name}.offsets.npy")):
        raise SystemExit(f"gigatoken and tokgen have different ids for {file}")
    print(seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
