"""Records the reference's encode_batch for every way to truncate, pad and post-process.

With a tokenizer.json, a number of cases and an output file, it records for that file instead.
"""

import json
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from random import Random

from tokenizers import Encoding, Tokenizer

from reference import components as c
from reference import texts
from reference.answers import Json, Reference, write_cases

HERE = Path(__file__).parent
STRATEGIES = ("longest_first", "only_first", "only_second")
MINILM = {
    "truncation": {"direction": "Right", "max_length": 128, "strategy": "LongestFirst", "stride": 0},
    "padding": {
        "strategy": {"Fixed": 128},
        "direction": "Right",
        "pad_to_multiple_of": None,
        "pad_id": 0,
        "pad_type_id": 0,
        "pad_token": "[PAD]",
    },
}


def variants() -> Iterator[tuple[str, Json, int]]:
    """Yields a small tokenizer's name, the fields to replace in it, and a number of cases."""
    ids = {"<s>": 0, "</s>": 2}
    bert = c.step("BertProcessing", cls=["<s>", 0], sep=["</s>", 2])
    roberta = {**bert, "type": "RobertaProcessing", "trim_offsets": True, "add_prefix_space": True}
    trim = c.byte_level(prefix_space=True, trim=True)
    yield "bert", MINILM, 90
    yield "roberta", {}, 90
    for steps in (
        [],
        [bert],
        [bert, trim],
        [roberta, bert],
        [c.template("A:2", "A:1 B:2", ids), roberta],
        [c.template("A:1 </s>:1 <s>:2", "B:3 </s> A:4 </s>:1 <s>:2", ids)],
        [trim, c.template("<s> A", "<s> A <s>:1 B:1", ids), trim],
        [roberta, c.template("A:1 </s>", "A:1 </s> B:2", ids)],
    ):
        yield "roberta", {"post_processor": c.chain("processors", steps)}, 14


def sample(rng: Random) -> str:
    return rng.choice(
        ("", texts.short(rng, ("[SEP]", "</s>")), *(" ".join(rng.choices(texts.WORDS, k=n)) for n in (1, 3, 6)))
    )


def configure(rng: Random, tokenizer: Tokenizer) -> Json:
    """Draws a layout, sets it in the reference, and returns it as Go spells it."""
    layout: Json = {
        "MaxLength": rng.choice((0, *range(1, 24))),
        "Strategy": rng.choice((0, 0, 1, 2)),
        "TruncateLeft": rng.random() < 0.4,
        "Stride": rng.choice((0, 0, 1, 2)),
        "Overflow": rng.random() < 0.5,
        "PadTo": rng.choice((0, 0, 25)),
        "PadMultiple": rng.choice((0, 0, 8)),
        "PadLeft": rng.random() < 0.4,
        "PadID": 1,
        "PadTypeID": rng.choice((0, 3)),
    }
    tokenizer.no_truncation()
    if layout["MaxLength"]:
        direction = "left" if layout["TruncateLeft"] else "right"
        strategy = STRATEGIES[layout["Strategy"]]
        tokenizer.enable_truncation(
            layout["MaxLength"], stride=layout["Stride"], strategy=strategy, direction=direction
        )
    tokenizer.enable_padding(
        direction="left" if layout["PadLeft"] else "right",
        pad_id=layout["PadID"],
        pad_type_id=layout["PadTypeID"],
        length=layout["PadTo"] or None,
        pad_to_multiple_of=layout["PadMultiple"] or None,
    )
    return layout


def row(e: Encoding, index: int, pair: tuple[str, ...], processed: bool) -> Json:
    byte_at = [[0], *([0, *accumulate(len(char.encode()) for char in text)] for text in pair)]
    # Without a post-processor, overflow rows have no sequence ids of their own.
    numbers = [s or 0 for s in e.sequence_ids] if processed else e.type_ids
    sequences = [0 if word is None else min(n + 1, len(pair)) for word, n in zip(e.word_ids, numbers, strict=True)]
    return {
        "input": index,
        "ids": e.ids,
        "type_ids": e.type_ids,
        "mask": e.attention_mask,
        "special_mask": e.special_tokens_mask,
        "sequences": sequences,
        "spans": [[byte_at[s][start], byte_at[s][end]] for s, (start, end) in zip(sequences, e.offsets, strict=True)],
    }


def case(rng: Random, source: str, tokenizer: Tokenizer, stored: bool) -> Json | None:
    """Returns one batch, or nothing if the reference has no rectangular answer for it."""
    width = rng.choice((1, 2))
    inputs = [tuple(sample(rng) for _ in range(width)) for _ in range(rng.randint(1, 2))]
    answer: Json = {"parse_special": rng.random() < 0.5}
    try:
        if stored:
            tokenizer = Tokenizer.from_str(source)
        else:
            answer["layout"] = configure(rng, tokenizer)
    except Exception:  # the stride leaves no room
        return None
    overflow = not stored and answer["layout"]["Overflow"]
    if not overflow and (stored or answer["layout"]["MaxLength"] > 6) and rng.random() < 0.4:
        inputs[0] = tuple(texts.long(rng, (), rng.randint(100, 1200 if stored else 400)) for _ in range(width))
    answer["first"] = [pair[0] for pair in inputs]
    answer["second"] = [pair[1] for pair in inputs] if width == 2 else None
    tokenizer.encode_special_tokens = not answer["parse_special"]
    try:
        batch = tokenizer.encode_batch([pair if width == 2 else pair[0] for pair in inputs])
    except Exception:
        return {**answer, "fails": True}
    except BaseException as error:  # a stride that is too long panics, even if no overflow is read
        if type(error).__name__ != "PanicException":
            raise
        return {**answer, "fails": True} if overflow else None
    processed = tokenizer.post_processor is not None
    rows = [
        row(r, i, inputs[i], processed) for i, e in enumerate(batch) for r in (e, *(e.overflowing if overflow else ()))
    ]
    rectangular = len({len(r["ids"]) for r in rows}) == 1 and len(rows[0]["ids"]) <= max(32, 128 * stored)
    padded = (
        stored
        or not answer["layout"]["PadTo"]
        or len(rows[0]["ids"]) == (32 if answer["layout"]["PadMultiple"] else 25)
    )
    return {**answer, "rows": rows} if rectangular and padded and len(rows) <= 12 else None


def cases(rng: Random, source: Json, count: int) -> list[Json]:
    text = json.dumps(source)
    tokenizer = Reference(text).tokenizer
    found: list[Json] = []
    while len(found) < count:
        if answer := case(rng, text, tokenizer, bool(source["padding"]) and len(found) % 10 == 0):
            found.append(answer)
    return found


def main() -> None:
    rng = Random(1)
    if len(sys.argv) == 4:
        source = json.loads(Path(sys.argv[1]).read_text())
        write_cases(Path(sys.argv[3]), [{"fields": source, "cases": cases(rng, source, int(sys.argv[2]))}])
        return
    suites = []
    for name, fields, count in variants():
        source = json.loads((HERE / "testdata" / f"{name}.json").read_text()) | fields
        suites.append({"base": name, "fields": fields, "cases": cases(rng, source, count)})
    path = HERE.parent / "runtime" / "tok" / "testdata" / "tensors.jsonl.gz"
    path.parent.mkdir(exist_ok=True)
    write_cases(path, suites)


if __name__ == "__main__":
    main()
