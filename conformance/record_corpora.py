"""Rebuilds internal/host/corpus/testdata: the same documents, as pyarrow and zstd write them."""

import json
from pathlib import Path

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


def main() -> None:
    OUTPUT.mkdir(exist_ok=True)
    write_encodings()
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
