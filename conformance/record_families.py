"""Rebuilds testdata/NAME.json and NAME.jsonl.gz: a small tokenizer for each family, with the reference's answers."""

from pathlib import Path
from random import Random

from reference import texts
from reference.answers import DIGEST_HEADER, Reference, compact, write_cases
from reference.families import FAMILIES
from reference.training import TEXT

TESTDATA = Path(__file__).parent / "testdata"


def main() -> None:
    digests = DIGEST_HEADER
    for name, build in FAMILIES.items():
        file = build()
        source = compact(file) + "\n"
        reference = Reference(source)
        tokens = [token["content"] for token in file["added_tokens"]]
        rng = Random(name)
        inputs = [
            *texts.EDGES,
            *filter(None, TEXT.splitlines()[::3]),
            *(text for token in tokens for text in texts.around(token)),
            *(texts.short(rng, tokens) for _ in range(120)),
            texts.long(rng, tokens, 10_000),
        ]
        (TESTDATA / f"{name}.json").write_text(source, encoding="utf-8")
        write_cases(TESTDATA / f"{name}.jsonl.gz", map(reference.answer, inputs))
        digests += reference.digest_row(name, TESTDATA / "training.txt")
    (TESTDATA / "corpus.tsv").write_text(digests, encoding="utf-8")


if __name__ == "__main__":
    main()
