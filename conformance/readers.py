"""Reads each kind of dataset back with its real reader, and compares every document with the reference's ids.

It reads what `tokgen dataset` makes of a data folder's corpora, and the golden files of the Go tests. Chats and
their masks are compared with transformers' apply_chat_template.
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


def draw_chats(texts: Sequence[str]) -> list[dict[str, Any]]:
    """Some have tools, whose schemas and arguments differ from chat to chat."""
    rng = random.Random(0)

    def draw_chat() -> dict[str, Any]:
        name, kind, value = rng.choice([("city", "string", "Zürich"), ("days", "integer", 3), ("wet", "boolean", True)])
        call = {"type": "function", "function": {"name": "look", "arguments": {name: value}}}
        schema = {"type": "object", "properties": {name: {"type": kind}}, "required": [name]}
        tool = {"type": "function", "function": {"name": "look", "description": "Looks.", "parameters": schema}}
        has_tools = rng.random() < 0.3
        messages: list[dict[str, Any]] = [{"role": "system", "content": "Be brief."}] * rng.randrange(2)
        for _ in range(rng.randint(1, 3)):
            messages.append({"role": "user", "content": rng.choice(texts)})
            if has_tools:
                messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
                messages.append({"role": "tool", "content": rng.choice(texts)})
            messages.append({"role": "assistant", "content": rng.choice(texts)})
        return {"messages": messages, "tools": [tool] if has_tools else None}

    return [draw_chat() for _ in range(300)]


def save_chats(chats: Sequence[dict[str, Any]], folder: Path) -> list[str]:
    """Saves them in each way that people do, and returns the files' names."""
    import datasets
    import pyarrow as pa
    import pyarrow.parquet as pq

    (folder / "chats.jsonl").write_text("".join(json.dumps(chat) + "\n" for chat in chats))
    (folder / "chats.json").write_text(json.dumps(chats, indent=2, ensure_ascii=False), encoding="utf-8")
    pq.write_table(pa.Table.from_pylist(chats), folder / "structs.parquet", row_group_size=128)
    as_text = datasets.Dataset.from_list([{key: json.dumps(value) for key, value in chat.items()} for chat in chats])
    as_text.to_parquet(folder / "text.parquet")
    as_text.to_csv(folder / "text.csv")
    features = datasets.Features(dict.fromkeys(chats[0], datasets.List(datasets.Json())))
    datasets.Dataset.from_list(chats, features=features).to_parquet(folder / "json.parquet")
    return ["chats.jsonl", "chats.json", "structs.parquet", "text.parquet", "text.csv", "json.parquet"]


def read_masked(name: Path, kind: str) -> tuple[list[Ids], list[Ids]]:
    import datasets

    if kind != "parquet":
        mask = np.load(f"{name}.mask.npy", mmap_mode="r")
        require(mask.dtype.str == "|u1", f"{name}: the mask's type")
        return READERS[kind](name, True), split(mask, name)
    dataset = datasets.load_dataset("parquet", data_files=f"{name}.parquet", split="train", cache_dir=scratch(name))
    column = datasets.List(datasets.Value("int32"))
    require(dataset.features == {"input_ids": column, "assistant_masks": column}, f"{name}: the features")
    ids, masks = ([row.values.to_numpy() for row in dataset.data[key]] for key in dataset.features)
    return ids, masks


def check_chats(tokgen: Path, shared: Path, folder: Path) -> None:
    import datasets
    from transformers import PreTrainedTokenizerFast

    datasets.disable_progress_bars()
    source = folder / "qwen3.json"
    source.write_bytes(gzip.decompress((shared / "models/qwen3.json.gz").read_bytes()))
    template = shared.resolve() / "chat/templates/qwen3_training.jinja"
    reference = PreTrainedTokenizerFast(tokenizer_file=str(source), chat_template=template.read_text(encoding="utf-8"))
    chats = draw_chats([text for text in draw_texts(shared) if "<|" not in text])
    answers = [
        reference.apply_chat_template(chat["messages"], chat["tools"], return_assistant_tokens_mask=True)
        for chat in chats
    ]
    want = [[np.array(answer[key]) for answer in answers] for key in ("input_ids", "assistant_masks")]
    times = ROW_GROUP // sum(map(len, want[0])) + 2

    cases = [("npy", [file], 1) for file in save_chats(chats, folder)]
    for kind in ("npy", "raw", "parquet"):
        cases += [(kind, ["chats.jsonl"] * times, times), (kind, ["-shard-tokens", "100000", "chats.jsonl"], 1)]
    for i, (kind, arguments, repeats) in enumerate(cases):
        name = folder / f"chat{i}"
        command = [tokgen, "dataset", "-chat", "-quiet", "-to", kind, "-o", name, "-chat-template", template, source]
        subprocess.run([*map(str, command), *arguments], cwd=folder, check=True)
        shards = sorted({folder / path.name.split(".")[0] for path in folder.glob(f"{name.name}-[0-9]*")})
        read = [read_masked(shard, kind) for shard in shards or [name]]
        what = f"chats {kind} from {arguments[-1]}"
        for column, label in enumerate(("ids", "masks")):
            compare(f"{what}, {label}", [row for shard in read for row in shard[column]], want[column] * repeats)
        print(f"ok {what}: {len(chats) * repeats} documents, {len(read)} shards", flush=True)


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
        check_chats(arguments.tokgen.resolve(), arguments.shared, Path(folder))


if __name__ == "__main__":
    main()
