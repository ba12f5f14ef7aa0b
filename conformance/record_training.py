"""Rebuilds train/testdata/merges.jsonl.gz: what the reference's BpeTrainer makes of small corpora."""

import json
from pathlib import Path
from random import Random

from reference import texts, trainers
from reference.answers import Json, read, write_cases
from reference.training import TEXT

HERE = Path(__file__).parent


def case(like: str, documents: list[str], size: int, special: list[str], least: int) -> Json:
    base = json.loads(read(HERE / f"testdata/{like}.json")) if like else trainers.DEFAULT
    model = trainers.train(base, documents, size, special, least)["model"]
    tokens = sorted(model["vocab"], key=model["vocab"].get)
    merges = [[model["vocab"][part] for part in merge] for merge in model["merges"]]
    settings = {"like": like, "vocab": size, "special": special, "minFrequency": least}
    return {"options": settings, "documents": documents, "tokens": tokens, "merges": merges}


def main() -> None:
    rng = Random(1)
    mixed = [*TEXT.splitlines(keepends=True), *texts.EDGES, *(texts.short(rng, ["<s>"]) for _ in range(20))]
    # Runs and repeats overlap, and nearly all their counts tie.
    runs = [" ".join("".join(rng.choices("aab", k=rng.randrange(1, 30))) for _ in range(40)) for _ in range(3)]
    cases = [
        *(case(like, mixed, 1100, [], 0) for like in ("", "gpt2", "qwen", "deepseek", "llama2", "mistral")),
        case("", mixed, 5000, ["<s>", "the", "e"], 3),
        case("", runs, 5000, ["ab"], 0),
    ]
    (output := HERE.parent / "train/testdata/merges.jsonl.gz").parent.mkdir(exist_ok=True)
    write_cases(output, cases)


if __name__ == "__main__":
    main()
