"""Rebuilds internal/host/corpus/testdata: the same documents, as pyarrow and zstd write them."""

import json
import random
from datetime import date, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

OUTPUT = Path(__file__).parent.parent / "internal/host/corpus/testdata"
TEXTS = ["één", "", "two\r\n🙂", "één"] * 5


def write_encodings() -> None:
    """Writes one column in each encoding of strings."""
    texts = ["ab" * (i * i % 23) + str(i // 9) for i in range(300)]
    encodings = {
        "plain": "PLAIN",
        "lengths": "DELTA_LENGTH_BYTE_ARRAY",
        "prefixes": "DELTA_BYTE_ARRAY",
    }
    for codec, version in (("lz4", "1.0"), ("brotli", "2.0")):
        pq.write_table(
            pa.table(dict.fromkeys([*encodings, "dictionary"], texts)),
            OUTPUT / f"{codec}.parquet",
            compression=codec,
            use_dictionary=["dictionary"],
            column_encoding=encodings,
            data_page_version=version,
            data_page_size=1,
            write_batch_size=200,
            write_page_checksum=codec == "brotli",
            store_schema=False,
        )


def draw(rng: random.Random, kind: Any) -> Any:
    """Returns a value of an Arrow type, in which a struct lacks some members and a list may hold null."""
    if pa.types.is_struct(kind):
        return {field.name: draw(rng, field.type) for field in kind if rng.random() < 0.7}
    if pa.types.is_map(kind):
        return {key: draw(rng, kind.item_type) for key in "ba"[: rng.randrange(3)]}
    if pa.types.is_list(kind):
        return [draw(rng, kind.value_type) if rng.random() < 0.9 else None for _ in range(rng.randrange(4))]
    choices: dict[Any, list[Any]] = {
        pa.string(): [*TEXTS[:3], 'a "b" \\'],
        pa.bool_(): [True, False],
        pa.int32(): [0, -7, 2**31 - 1],
        pa.int64(): [0, -(2**40), 5],
        pa.uint64(): [1, 2**64 - 1],
        pa.float32(): [0.5, -2.0],
        pa.float64(): [0.1, 3.0, 1e300],
        pa.date32(): [date(1969, 7, 20)],
        pa.timestamp("ms"): [datetime(2026, 3, 5, 14, 7, 9)],
    }
    return rng.choice(choices[kind])


def write_records() -> None:
    """Writes nested columns in two ways, and the rows that they were made from as JSON Lines."""
    numbers = [pa.bool_(), pa.int32(), pa.int64(), pa.uint64(), pa.float32(), pa.float64()]
    arguments = pa.struct({str(kind): kind for kind in [*numbers, pa.date32(), pa.timestamp("ms")]})
    call = pa.struct({"arguments": arguments, "map": pa.map_(pa.string(), pa.list_(pa.int32()))})
    message = pa.struct({"content": pa.string(), "calls": pa.list_(call)})
    row = pa.struct({"messages": pa.list_(message), "tools": pa.list_(pa.list_(pa.string()))})
    rng = random.Random(0)
    rows = [draw(rng, row) for _ in range(30)]
    table = pa.Table.from_pylist(rows, pa.schema(row)).add_column(1, "id", [range(len(rows))])
    table = table.append_column("json", pa.array([f'{{"n": {i}}}' for i in range(len(rows))], pa.json_()))
    whole = [{"messages": None, "tools": None, **row, "json": {"n": i}} for i, row in enumerate(rows)]
    lines = [json.dumps(row, default=lambda day: day.isoformat()) for row in whole]
    (OUTPUT / "records.jsonl").write_text("\n".join(lines) + "\n")
    lean = {"store_schema": False, "write_statistics": False, "row_group_size": 20}
    pq.write_table(table, OUTPUT / "records1.parquet", **lean)
    pq.write_table(
        table,
        OUTPUT / "records2.parquet",
        use_dictionary=False,
        column_encoding={"messages.list.element.calls.list.element.arguments.int64": "DELTA_BINARY_PACKED"},
        data_page_version="2.0",
        data_page_size=1,
        write_batch_size=16,
        **lean,
    )


def main() -> None:
    OUTPUT.mkdir(exist_ok=True)
    write_encodings()
    write_records()
    table = pa.table(
        {
            "id": range(len(TEXTS)),
            "text": TEXTS,
            "meta": pa.array([{"body": text} for text in TEXTS]),
            "large": pa.array(TEXTS, pa.large_string()),
            "gaps": [*TEXTS[:17], None, *TEXTS[18:]],
            "bytes": [b"a", b"\xff"] * 10,
            "lists": [[text] for text in TEXTS],
        }
    )
    for codec in ("none", "snappy", "gzip", "zstd"):
        plain = codec in ("none", "zstd")
        pq.write_table(
            table,
            OUTPUT / f"{codec}.parquet",
            compression=codec,
            row_group_size=15,
            use_dictionary=not plain,
            data_page_version="2.0" if codec in ("gzip", "zstd") else "1.0",
            store_schema=False,
            write_statistics=False,
        )
    with pa.CompressedOutputStream(str(OUTPUT / "lines.jsonl.zst"), "zstd") as out:
        out.write("".join(json.dumps({"text": text}) + "\n" for text in TEXTS).encode())


if __name__ == "__main__":
    main()
