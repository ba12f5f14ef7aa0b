"""Rebuilds load/testdata/oddities.jsonl.gz: random pipelines with two tokens for one id, or with a template that
omits or repeats the text. Arguments name another file, and how many to draw."""

import sys
from pathlib import Path
from random import Random

from differential import answered
from reference import components, pipelines, texts
from reference.answers import Json, Reference, compact, write_cases
from reference.training import TEXT

OUTPUT = Path(__file__).parent.parent / "load/testdata/oddities.jsonl.gz"
TEMPLATES = ("A <s> A:1 <s>", "<s>", "A A A", "<s> A <s> <s> A")


def odd(seed: int) -> Json:
    rng = Random(seed)
    file = pipelines.draw(rng)
    vocab = file["model"]["vocab"]
    if seed % 2 and isinstance(vocab, dict):
        longest = sorted(vocab, key=len)[-20:]
        for tokens in [list(vocab)] * 40 + [longest] * 10:
            vocab[rng.choice(tokens)] = vocab[rng.choice(tokens)]
    else:
        file["post_processor"] = components.template(TEMPLATES[seed // 2 % len(TEMPLATES)], "A B", {"<s>": 1})
    inputs = [
        "",
        TEXT[:700],
        " ".join(sorted(dict(vocab), key=len)[-20:]),
        *(texts.short(rng, ["<s>"]) for _ in range(8)),
    ]
    # The reference decodes such an id differently from one load to the next.
    cases = [case | {"decoded": "", "decoded_skip": ""} for case in answered(Reference(compact(file)), inputs)]
    return {"seed": seed, "file": file, "cases": cases}


def main() -> None:
    output, count = (Path(sys.argv[1]), int(sys.argv[2])) if len(sys.argv) > 1 else (OUTPUT, 10)
    output.parent.mkdir(exist_ok=True)
    write_cases(output, filter(lambda drawn: drawn["cases"], map(odd, range(count))))


if __name__ == "__main__":
    main()
