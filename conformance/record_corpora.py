"""Rebuilds internal/host/corpus/testdata: the same documents, as pyarrow and zstd write them."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

OUTPUT = Path(__file__).parent.parent / "internal/host/corpus/testdata"
TEXTS = ["één", "", "two\r\n🙂", "één"] * 5


def main() -> None:
    OUTPUT.mkdir(exist_ok=True)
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
