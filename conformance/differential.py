"""Records the reference's answers for seeded random inputs, into a folder for `go test ./conformance -folder`."""

import argparse
import json
import os
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from random import Random

from reference import pipelines, texts
from reference.answers import DIGEST_HEADER, Json, Reference, compact, read, write_cases

BATCH = 10_000


def survivable(error: BaseException) -> bool:
    """Reports whether an error is the reference refusing or panicking. Its panics are not Exceptions."""
    return type(error) is Exception or type(error).__name__ == "PanicException"


def answered(reference: Reference, inputs: Iterable[str]) -> Iterator[Json]:
    """Leaves out the inputs that have no reference answer."""
    for text in inputs:
        try:
            yield reference.answer(text)
        except BaseException as error:
            if not survivable(error):
                raise


def added_contents(file: Json) -> list[str]:
    return [token["content"] for token in file["added_tokens"]]


def record_pipeline(out: Path, seed: int, size: int) -> bool:
    """Records the pipeline that a seed stands for, and reports whether the reference could run it."""
    rng = Random(seed)
    try:
        file = pipelines.draw(rng)
        reference = Reference(compact(file))
    except BaseException as error:
        if not survivable(error):
            raise
        return False
    tokens = added_contents(file)
    inputs = [
        *texts.EDGES,
        *(text for token in tokens for text in texts.around(token)),
        *(texts.short(rng, tokens) for _ in range(size)),
        texts.long(rng, tokens, 20_000),
    ]
    if cases := list(answered(reference, inputs)):
        (out / f"r{seed}.json").write_text(compact(file), encoding="utf-8")
        write_cases(out / f"r{seed}.jsonl.gz", cases, level=1)
    return bool(cases)


def fetch(source: str) -> tuple[str, bytes]:
    """Returns the name and content of a file or of hf://org/model."""
    if not source.startswith("hf://"):
        return Path(source).name.split(".json")[0], read(Path(source))
    from huggingface_hub import hf_hub_download

    return source.rpartition("/")[2], read(Path(hf_hub_download(source.removeprefix("hf://"), "tokenizer.json")))


def model_cases(reference: Reference, tokens: list[str], args: argparse.Namespace) -> Iterator[Json]:
    rng = Random(args.seed)
    yield from answered(reference, (texts.short(rng, tokens) for _ in range(args.texts)))
    yield from answered(reference, (texts.long(rng, tokens, 30_000) for _ in range(3)))
    more = (texts.short(rng, tokens) for _ in range(args.ids_only))
    while batch := list(islice(more, BATCH)):
        yield from ({"text": text, "ids": ids} for text, ids in zip(batch, reference.ids(batch), strict=True))


def record_models(args: argparse.Namespace) -> None:
    corpora = sorted(args.corpus.glob("*.txt*")) if args.corpus else []
    digests = DIGEST_HEADER
    for name, source in map(fetch, args.models):
        reference = Reference(source.decode())
        (args.out / f"{name}.json").write_bytes(source)
        cases = model_cases(reference, added_contents(json.loads(source)), args)
        write_cases(args.out / f"{name}.jsonl.gz", cases, level=1)
        digests += "".join(reference.digest_row(name, corpus) for corpus in corpora)
    for corpus in corpora:
        (args.out / corpus.name).write_bytes(corpus.read_bytes())
    if corpora:
        (args.out / "corpus.tsv").write_text(digests, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to write")
    parser.add_argument("models", nargs="*", help="tokenizer.json files or hf://org/model; default: random pipelines")
    parser.add_argument("--seed", type=int, default=0, help="pipeline rN is always the one of seed N")
    parser.add_argument("--pipelines", type=int, default=100, help="how many pipelines to draw")
    parser.add_argument("--texts", type=int, default=300, help="random texts with every answer, for each tokenizer")
    parser.add_argument("--ids-only", type=int, default=0, help="more random texts for each model, with ids alone")
    parser.add_argument("--corpus", type=Path, help="a folder of NAME.txt or NAME.txt.gz to digest with each model")
    args = parser.parse_intermixed_args()
    args.out.mkdir(parents=True, exist_ok=True)
    os.environ["RUST_BACKTRACE"] = "0"
    if args.models:
        record_models(args)
    else:
        recorded = (seed for seed in count(args.seed) if record_pipeline(args.out, seed, args.texts))
        print("recorded", len(list(islice(recorded, args.pipelines))), "pipelines")


if __name__ == "__main__":
    main()
