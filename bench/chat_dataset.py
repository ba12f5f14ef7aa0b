"""Times `tokgen dataset -chat` beside apply_chat_template with masks, on the same chats and cores.

The chats are cut from the given texts, none of which is used twice. tokgen's time is that of the whole command, with
its start and its synced files. transformers gets a process for each core and its best size of batch, and its time
leaves out importing, loading the tokenizer and writing. Both must give the same ids and masks.
"""

import argparse
import gzip
import hashlib
import itertools
import json
import multiprocessing
import os
import random
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from multiprocessing.pool import Pool
from pathlib import Path
from typing import Any

import numpy as np

BATCHES = (1, 8, 64, 512)
SAMPLE = 512  # chats for each core, on which the batches are tried
RUNS = 9

tokenizer: Any = None  # of a process of the pool


def draw_chats(text: str) -> Iterator[str]:
    """Yields chats of one to four turns. On average a question has 220 characters, and a reply 1,050."""
    rng = random.Random(0)
    at = 0

    def message(role: str, least: int, most: int) -> dict[str, str]:
        nonlocal at
        start = at
        at = text.find(" ", start + rng.randint(least, most)) + 1 or len(text)
        return {"role": role, "content": text[start:at].strip()}

    while at < len(text) - 20_000:
        messages = [message("system", 40, 200)] if rng.random() < 0.3 else []
        for _ in range(rng.randint(1, 4)):
            messages += [message("user", 40, 400), message("assistant", 100, 2000)]
        yield json.dumps({"messages": messages}, ensure_ascii=False) + "\n"


def load(source: Path, template: Path) -> None:
    global tokenizer
    from transformers import PreTrainedTokenizerFast

    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(source), chat_template=template.read_text(encoding="utf-8"))


def apply(job: tuple[Sequence[str], int]) -> tuple[bytes, bytes, float]:
    """Returns the ids and the mask of some lines, and the CPU time that they took."""
    lines, batch = job
    began = time.process_time()
    ids: list[int] = []
    mask: list[int] = []
    for i in range(0, len(lines), batch):
        out = tokenizer.apply_chat_template(
            [json.loads(line)["messages"] for line in lines[i : i + batch]],
            return_dict=True,
            return_assistant_tokens_mask=True,
            tokenizer_kwargs={"return_attention_mask": False},
        )
        ids += itertools.chain.from_iterable(out["input_ids"])
        mask += itertools.chain.from_iterable(out["assistant_masks"])
    return np.array(ids, "<u4").tobytes(), bytes(mask), time.process_time() - began


def run_transformers(pool: Pool, lines: Sequence[str], batch: int) -> tuple[float, float, str]:
    began = time.perf_counter()
    parts = pool.map(apply, [(lines[i : i + SAMPLE], batch) for i in range(0, len(lines), SAMPLE)], chunksize=1)
    wall = time.perf_counter() - began
    ids, masks, cpu = zip(*parts, strict=True)
    return wall, sum(cpu), hashlib.sha256(b"".join(ids + masks)).hexdigest()


def run_tokgen(command: Sequence[str | Path]) -> tuple[float, float]:
    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    began, cpu_before = time.perf_counter(), cpu()
    subprocess.run(command, check=True)
    return time.perf_counter() - began, cpu() - cpu_before


def read(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def measure(arguments: argparse.Namespace, folder: Path) -> None:
    source, chats, out = folder / "tokenizer.json", folder / "chats.jsonl", folder / "out"
    source.write_bytes(read(arguments.tokenizer))
    lines = [line for path in arguments.texts for line in draw_chats(read(path).decode(errors="replace"))]
    chats.write_text("".join(lines), encoding="utf-8")
    megabytes = chats.stat().st_size / 1e6
    cores = len(os.sched_getaffinity(0))
    print(f"{len(lines)} chats, {megabytes:.1f} MB, {cores} cores, {arguments.template.name}", flush=True)

    # transformers trusts a chat's text, and takes it as it is.
    command = [arguments.tokgen, "dataset", "-chat", "-trusted", "-verbatim", "-quiet", "-o", out]
    command += ["-chat-template", arguments.template, source, chats]
    run_tokgen(command)  # compiles the tokenizer into the cache
    stored = np.load(f"{out}.npy").astype("<u4").tobytes() + np.load(f"{out}.mask.npy").tobytes()
    default = [word for word in command if word not in ("-trusted", "-verbatim")]
    ours = [statistics.median(times) for times in zip(*(run_tokgen(default) for _ in range(RUNS)), strict=True)]

    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # each core has a process
    os.environ["TRANSFORMERS_VERBOSITY"] = "error"
    with multiprocessing.get_context("spawn").Pool(cores, load, (source, arguments.template)) as pool:
        sample = lines[: SAMPLE * cores]
        run_transformers(pool, sample, 1)
        batch = min(BATCHES, key=lambda size: run_transformers(pool, sample, size)[1])
        *theirs, digest = run_transformers(pool, lines, batch)
    if digest != hashlib.sha256(stored).hexdigest():
        raise SystemExit("FAIL: the ids or the masks differ from those of transformers")

    for name, (wall, cpu) in {"tokgen": ours, f"transformers, batches of {batch}": theirs}.items():
        print(f"{name}\t{wall:.3f} s\t{megabytes / wall:.1f} MB/s\t{cpu:.3f} s of CPU")
    print(f"tokgen is {theirs[0] / ours[0]:.1f} times as fast, and {theirs[1] / ours[1]:.1f} times by CPU time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tokgen", type=Path)
    parser.add_argument("tokenizer", type=Path, help="a tokenizer.json, which may be gzipped")
    parser.add_argument("template", type=Path, help="one with generation blocks")
    parser.add_argument("texts", type=Path, nargs="+")
    with tempfile.TemporaryDirectory() as folder:
        measure(parser.parse_args(), Path(folder))


if __name__ == "__main__":
    main()
