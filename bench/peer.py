"""Measures a Python peer: `peer.py NAME TOKENIZER_JSON [--fork]`. The protocol is that of worker/worker.go.

Loading takes up to seconds, so with --fork the peer is loaded once, and each request is served by
a fork that has encoded nothing yet.
"""

import ctypes
import gc
import json
import mmap
import os
import re
import sys
import time
import zlib
from array import array
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import accumulate
from pathlib import Path
from typing import Any

from adapters import LOADERS, Peer

SEPARATOR = b"\xff"
DECODE_DOCUMENTS = 100
WARM_BYTES = 50_000_000
SHORT_TEXTS = 10_000
BATCH_DOCUMENTS = 400
MADV_POPULATE_WRITE = 23
MADV_COLLAPSE = 25
# Several peers fill their tables in the first call. That is loading, so one word goes before the clock starts.
FIRST_WORD = "Hello"

Json = dict[str, Any]


def native(peer: Peer, text: bytes) -> bytes | str:
    """Returns text as the peer takes it, with a str's UTF-8 form already cached."""
    if peer.takes_bytes:
        return text
    decoded = text.decode()
    ctypes.pythonapi.PyUnicode_AsUTF8(ctypes.py_object(decoded))
    return decoded


def speed(name: str, size: int, call: Callable[[Any], Any], inputs: Sequence[Any]) -> Json:
    start = time.perf_counter()
    deque(map(call, inputs), maxlen=0)
    return {"Name": name, "Value": size / 1e6 / (time.perf_counter() - start)}


def footprint(peer: Peer, request: Json) -> list[Json]:
    peer.encode(native(peer, FIRST_WORD.encode()))
    first = time.time() - request["Started"]
    rest = b""
    with Path(request["Texts"]).open("rb") as file:
        while chunk := file.read(1 << 16):
            *texts, rest = (rest + chunk).split(SEPARATOR)
            for text in texts:
                peer.encode(native(peer, text))
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return [{"Name": "first", "Value": first * 1e3}, {"Name": "rss", "Value": int(peak) * 1024 / 1e6}]


def batches(texts: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [texts[i : i + size] for i in range(0, len(texts), size)]


def measure_long(peer: Peer, task: str, texts: Sequence[Any], sizes: Sequence[int]) -> list[Json]:
    """Measures the warm regimes. The parts of the texts are those of worker.Long."""
    warm = slice(bisect_left(list(accumulate(sizes)), WARM_BYTES) + 1)
    timed = slice(warm.stop, -2 * SHORT_TEXTS)
    short = slice(timed.stop, -SHORT_TEXTS)
    grouped = slice(short.stop, None)

    def each(name: str, part: slice) -> Json:
        return speed(name, sum(sizes[part]), peer.encode, texts[part])

    def together(name: str, part: slice, count: int) -> Json:
        return speed(name, sum(sizes[part]), peer.encode_batch, batches(texts[part], count))

    if task == "batch":
        together("unseen", warm, BATCH_DOCUMENTS)
        return [together("batch-" + os.environ["RAYON_NUM_THREADS"], timed, BATCH_DOCUMENTS)]
    each("unseen", warm)
    figures = [each("steady", timed), each("short", short)]
    # A peer's batch call may run on workers with caches of their own, which would still be cold.
    together("unseen", slice(timed.stop), BATCH_DOCUMENTS)
    return [*figures, together("grouped", grouped, peer.short_batch)]


def measure(peer: Peer, request: Json) -> Json:
    task = request["Task"]
    if task == "footprint":
        return {"Figures": footprint(peer, request)}
    raw = Path(request["Texts"]).read_bytes().split(SEPARATOR)[:-1]
    texts, size = [native(peer, text) for text in raw], sum(map(len, raw))
    word = native(peer, FIRST_WORD.encode())

    if task == "check":
        return {"Sums": [zlib.crc32(as_uint32(peer.ids(peer.encode(text)))) for text in texts]}
    if task in ("warm", "batch"):
        return {"Figures": measure_long(peer, task, texts, list(map(len, raw)))}
    peer.encode(word)
    if task != "passes":
        return {"Figures": [speed(task, size, peer.encode, texts)]}

    figures = [speed(regime, size, peer.encode, texts) for regime in ("unseen", "replay")]
    rows = [peer.decodable(peer.encode(text)) for text in texts[:DECODE_DOCUMENTS]]
    size = sum(map(len, raw[:DECODE_DOCUMENTS]))
    decodes = [speed("decode", size, peer.decode, rows) for _ in range(2)]
    return {"Figures": [*figures, decodes[-1]]}


def as_uint32(ids: Any) -> bytes:
    return array("I", ids).tobytes() if isinstance(ids, list) else bytes(ids)


def reply(result: Json) -> None:
    print(json.dumps(result), flush=True)


def unshare_memory() -> None:
    """Copies the pages that a fork shares with its parent. Left to the pass, that costs a peer up to a fifth."""
    libc, page = ctypes.CDLL(None), mmap.PAGESIZE
    mappings = re.findall(r"(?ms)^(\w+)-(\w+) rw-p.*?AnonHugePages: *(\d+)", Path("/proc/self/smaps").read_text())
    for *bounds, huge in mappings:
        start, end = (int(bound, 16) for bound in bounds)
        resident = ctypes.create_string_buffer((end - start) // page)
        libc.mincore(ctypes.c_void_p(start), ctypes.c_size_t(end - start), resident)
        for run in re.finditer(rb"\x01+", resident.raw):
            address, size = start + run.start() * page, len(run[0]) * page
            libc.madvise(ctypes.c_void_p(address), ctypes.c_size_t(size), MADV_POPULATE_WRITE)
            if int(huge):  # copying broke them into small pages
                libc.madvise(ctypes.c_void_p(address), ctypes.c_size_t(size), MADV_COLLAPSE)


def serve_in_fork(peer: Peer, request: Json) -> None:
    if os.fork() == 0:
        if request["Task"] != "check" and peer.feels_page_faults:
            unshare_memory()
        reply(measure(peer, request))
        os._exit(0)
    if status := os.wait()[1]:
        reply({"Error": f"ended with wait status {status}"})


def seconds_to_load(loader: str, model: Path) -> float:
    """Times the way to the first ids, without Python's imports."""
    for module in ("numpy", "awkward", "tokenizers" if loader == "reference" else loader):
        with suppress(ImportError):
            import_module(module)
    start = time.perf_counter()
    peer = LOADERS[loader](model)
    peer.encode(native(peer, FIRST_WORD.encode()))
    return time.perf_counter() - start


def main() -> None:
    gc.disable()
    if "--time" in sys.argv:
        print(seconds_to_load(sys.argv[1], Path(sys.argv[2])))
        return
    try:
        peer = LOADERS[sys.argv[1]](Path(sys.argv[2]))
    except ImportError:
        raise
    except Exception as error:
        for _ in sys.stdin:
            reply({"Refusal": str(error)})
        return
    for request in map(json.loads, sys.stdin):
        # A fork has no share in the memory and time of loading, nor in a pool of threads.
        if "--fork" not in sys.argv or request["Task"] in ("footprint", "batch"):
            reply(measure(peer, request))
        else:
            serve_in_fork(peer, request)


if __name__ == "__main__":
    main()
