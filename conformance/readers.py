"""Reads each kind of dataset back with its real reader, and compares every document with the reference's ids.

It reads what `tokgen dataset` makes of a data folder's corpora, and the golden files of the Go tests.
"""

import argparse
import gzip
import importlib
import importlib.metadata
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Ids = NDArray[Any]

GOLDEN = Path(__file__).parent.parent / "internal/dataset/store/testdata"
MODELS = {"gpt2": "<|endoftext|>", "llama-3": "<|end_of_text|>"}
ROW_GROUP = 1 << 22


def require(holds: object, what: str) -> None:
    if not holds:
        raise SystemExit(f"FAIL: {what}")


def megatron() -> Any:
    """Returns megatron-core's own indexed_dataset module.

    Its package imports all of torch and CUDA, of which the module uses a base class and a logger. Those are stand-ins.
    """
    if "megatron" not in sys.modules:
        root = Path(str(importlib.metadata.distribution("megatron-core").locate_file("")))
        stand_ins: dict[str, dict[str, Any]] = {
            name: {"__path__": [str(root / name.replace(".", "/"))]}
            for name in ("megatron", "megatron.core", "megatron.core.datasets")
        }
        stand_ins["megatron.core.utils"] = {"log_single_rank": lambda *_: None}
        stand_ins["torch"] = {"Tensor": object, "utils": SimpleNamespace(data=SimpleNamespace(Dataset=object))}
        for name, members in stand_ins.items():
            sys.modules[name] = ModuleType(name)
            vars(sys.modules[name]).update(members)
        importlib.import_module("megatron.core.datasets.indexed_dataset")
        del sys.modules["torch"]  # or `datasets` would take it for the real one
    return sys.modules["megatron.core.datasets.indexed_dataset"]


def split(ids: Ids, name: Path) -> list[Ids]:
    offsets = np.load(f"{name}.offsets.npy")
    require(offsets.dtype == np.int64 and offsets[0] == 0 and offsets[-1] == len(ids), f"{name}: the offsets")
    return [ids[start:end] for start, end in itertools.pairwise(offsets)]


def read_npy(name: Path, wide: bool) -> list[Ids]:
    ids = np.load(f"{name}.npy", mmap_mode="r")
    require(ids.dtype == (np.uint32 if wide else np.uint16), f"{name}: the type")
    require(np.array_equal(ids, np.load(f"{name}.npy")), f"{name}: loaded and mapped")
    return split(ids, name)


def read_raw(name: Path, wide: bool) -> list[Ids]:
    return split(np.memmap(f"{name}.bin", dtype=np.uint32 if wide else np.uint16, mode="r"), name)


def read_megatron(name: Path, wide: bool) -> list[Ids]:
    dataset = megatron().IndexedDataset(str(name))
    require(dataset.index.dtype == (np.int32 if wide else np.uint16), f"{name}: the type")
    require(np.array_equal(dataset.document_indices, np.arange(len(dataset) + 1)), f"{name}: the documents")
    documents = [np.array(dataset[i]) for i in range(len(dataset))]

    # Megatron's own writer must give the same files.
    builder = megatron().IndexedDatasetBuilder(f"{scratch(name)}.bin", dtype=dataset.index.dtype)
    for document in documents:
        builder.add_document(document, [len(document)])
    builder.finalize(f"{scratch(name)}.idx")
    for ending in (".bin", ".idx"):
        ours, theirs = Path(f"{name}{ending}"), Path(f"{scratch(name)}{ending}")
        require(ours.read_bytes() == theirs.read_bytes(), f"{ours}: the bytes of Megatron's writer")
    return documents


def merge_megatron(names: Sequence[Path], wide: bool) -> Path:
    merged = Path(tempfile.mkdtemp()) / "merged"
    builder = megatron().IndexedDatasetBuilder(f"{merged}.bin", dtype=np.int32 if wide else np.uint16)
    for name in names:
        builder.add_index(str(name))
    builder.finalize(f"{merged}.idx")
    return merged


def read_llmc(name: Path, wide: bool) -> list[Ids]:
    """Makes the checks of llm.c's llmc/dataloader.h, with the headers of its dev/data/data_common.py."""
    path = Path(f"{name}.bin")
    header = np.fromfile(path, dtype="<i4", count=256)
    require(header[:2].tolist() == ([20240801, 7] if wide else [20240520, 1]), f"{name}: the magic and version")
    require(header[2] > 0 and not header[3:].any(), f"{name}: the header")
    require(path.stat().st_size == 1024 + int(header[2]) * (4 if wide else 2), f"{name}: the size")
    return [np.fromfile(path, dtype="<u4" if wide else "<u2", offset=1024)]


def read_parquet(name: Path, _wide: bool) -> list[Ids]:
    import datasets

    datasets.disable_progress_bars()
    source = {"data_files": f"{name}.parquet", "split": "train", "cache_dir": str(scratch(name))}
    dataset = datasets.load_dataset("parquet", **source)
    require(dataset.features == {"input_ids": datasets.List(datasets.Value("int32"))}, f"{name}: the features")
    documents = [row.values.to_numpy() for row in dataset.data["input_ids"]]
    streamed = datasets.load_dataset("parquet", streaming=True, **source).take(20)
    compare(f"{name}, streamed", [row["input_ids"] for row in streamed], documents[:20])
    return documents


READERS: dict[str, Callable[[Path, bool], list[Ids]]] = {
    "npy": read_npy,
    "raw": read_raw,
    "megatron": read_megatron,
    "llmc": read_llmc,
    "parquet": read_parquet,
}


def scratch(name: Path) -> Path:
    return Path(tempfile.gettempdir()) / f"scratch-{name.name}"


def compare(what: str, got: Sequence[Any], want: Sequence[Any]) -> None:
    require(len(got) == len(want), f"{what}: {len(got)} documents, not {len(want)}")
    for i, (a, b) in enumerate(zip(got, want, strict=True)):
        require(np.array_equal(a, b), f"{what}: document {i}")


def check(what: str, kind: str, names: Sequence[Path], wide: bool, want: Sequence[Ids]) -> None:
    got = [document for name in names for document in READERS[kind](name, wide)]
    if kind == "llmc":  # which does not mark documents
        compare(what, [np.concatenate(got)], [np.concatenate(want)])
    else:
        compare(what, got, want)
    if kind == "megatron":
        merged = merge_megatron([*names, names[0]], wide)
        compare(f"{what}, merged", read_megatron(merged, wide), [*want, *read_megatron(names[0], wide)])
    print(f"ok {what}: {len(want)} documents, {sum(map(len, want))} ids, {len(names)} shards", flush=True)


def check_golden() -> None:
    for width, documents in json.loads((GOLDEN / "documents.json").read_text(encoding="utf-8")).items():
        want = [np.array(document, dtype=np.int64) for document in documents]
        for kind in READERS:
            check(f"golden {width} {kind}", kind, [GOLDEN / f"{width}-{kind}"], width == "wide", want)


def draw_texts(shared: Path) -> list[str]:
    rng = random.Random(0)
    texts = ["", "<|endoftext|> and <|end_of_text|> are text"]
    for corpus in ("english", "chinese", "code"):
        with gzip.open(shared / f"corpus/{corpus}.txt.gz", "rt", encoding="utf-8", newline="") as file:
            texts += [file.read(rng.choice([0, 1, 50, 1000, 5000])) for _ in range(150)]
    return [*texts, ""]


def check_model(tokgen: Path, shared: Path, model: str, folder: Path) -> None:
    source = folder / f"{model}.json"
    source.write_bytes(gzip.decompress((shared / f"models/{model}.json.gz").read_bytes()))
    reference = Tokenizer.from_file(str(source))
    reference.encode_special_tokens = True
    wide = reference.get_vocab_size() > 1 << 16

    def encode(texts: Iterable[str]) -> list[Ids]:
        encodings = reference.encode_batch_fast(list(texts), add_special_tokens=False)
        return [np.array(encoding.ids, dtype=np.int64) for encoding in encodings]

    texts = draw_texts(shared)
    ids = encode(texts)
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    (folder / "once.jsonl").write_text(lines, encoding="utf-8")
    times = ROW_GROUP // sum(map(len, ids)) + 2
    (folder / "often.jsonl").write_text(lines * times, encoding="utf-8")
    files = ["".join(texts), "", "short"]  # the first spans several blocks
    for i, text in enumerate(files):
        (folder / f"{i}.txt").write_bytes(text.encode())
    separator = reference.get_vocab()[MODELS[model]]

    cases = {
        "large": (["often.jsonl"], ids * times),
        "files": (["0.txt", "1.txt", "2.txt"], encode(files)),
        "shards": (
            ["-separator", MODELS[model], "-shard-tokens", "100000", "once.jsonl"],
            [np.append(document, separator) for document in ids],
        ),
    }
    for (case, (arguments, want)), kind in itertools.product(cases.items(), READERS.keys()):
        name = folder / f"{model}-{case}-{kind}"
        command = [str(tokgen), "dataset", "-quiet", "-to", kind, "-o", str(name), str(source), *arguments]
        subprocess.run(command, cwd=folder, check=True)
        shards = sorted({folder / path.name.split(".")[0] for path in folder.glob(f"{name.name}-[0-9]*")})
        require((len(shards) > 1) == (case == "shards"), f"{name}: the shards")
        check(f"{model} {case} {kind}", kind, shards or [name], wide, want)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tokgen", type=Path)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--models", nargs="*", default=list(MODELS), choices=list(MODELS))
    arguments = parser.parse_args()
    os.environ["HF_HUB_OFFLINE"] = "1"
    os.environ["USE_TORCH"] = "0"
    with tempfile.TemporaryDirectory() as folder:
        tempfile.tempdir = folder
        check_golden()
        for model in arguments.models:
            check_model(arguments.tokgen.resolve(), arguments.shared, model, Path(folder))


if __name__ == "__main__":
    main()
