"""Holds `tokgen train` to the reference's trainers on the corpora of a data folder.

Each trained file goes to the output folder with the reference's answers for it, for the Go harness.
"""

import argparse
import io
import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reference import trainers
from reference.answers import Json, Reference, compact, documents, read, write_cases

SMALL, LARGE = 8_000, 32_000
TOLERANCE = 1.01


def count(file: Json, texts: Sequence[str]) -> int:
    return sum(map(len, Reference(compact(file)).ids(texts)))


def pieces_count(texts: Sequence[str], held_out: Sequence[str], size: int) -> int:
    """Returns the tokens of held_out with sentencepiece's own Unigram model."""
    import sentencepiece

    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        vocab_size=size,
        character_coverage=1.0,
        max_sentence_length=1 << 20,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    return sum(map(len, sentencepiece.SentencePieceProcessor(model_proto=model.getvalue()).encode(list(held_out))))


@dataclass
class Run:
    tokgen: Path
    shared: Path
    output: Path
    good: bool = True

    def like(self, name: str) -> Json:
        return json.loads(read(self.shared / f"models/{name}.json.gz")) if name else trainers.DEFAULT

    def train(self, name: str, like: str, texts: Sequence[str], *flags: Any) -> Json:
        path, base = self.output / f"{name}.json", self.output / "like.tmp"
        base.write_text(compact(self.like(like)), encoding="utf-8")
        arguments = [self.tokgen, "train", "-o", path, *flags, *(["-like", base] if like else []), "-"]
        command = [str(argument) for argument in arguments]
        subprocess.run(command, input="".join(compact({"text": t}) + "\n" for t in texts).encode(), check=True)
        source = path.read_text(encoding="utf-8")
        reference = Reference(source)
        write_cases(self.output / f"{name}.jsonl.gz", (reference.answer(t[:2000]) for t in texts[:: len(texts) // 10]))
        file: Json = json.loads(source)
        return file

    def report(self, name: str, good: bool, detail: str) -> None:
        print(f"{'ok  ' if good else 'FAIL'} {name}: {detail}", flush=True)
        self.good &= good

    def merges(self, name: str, like: str, texts: Sequence[str], size: int) -> None:
        got, want = (
            self.train(name, like, texts, "-vocab", size)["model"],
            trainers.train(self.like(like), texts, size)["model"],
        )
        same = all(got[part] == want[part] for part in ("vocab", "merges"))
        self.report(name, same, f"{len(got['merges'])} merges, {'as' if same else 'unlike'} the reference's")

    def quality(self, name: str, like: str, texts: Sequence[str], size: int, pieces: bool) -> None:
        seen, held_out = [t for i, t in enumerate(texts) if i % 5], texts[::5]
        file = self.train(name, like, seen, "-vocab", size)
        got = count(file, held_out)
        ratio = got / count(trainers.train(self.like(like), seen, size), held_out)
        detail = f"{ratio:.3f} times the reference's tokens"
        if pieces:
            ordinary = size - len(file["added_tokens"]) + 3
            detail += f", {got / pieces_count(seen, held_out, ordinary):.3f} times sentencepiece's"
        self.report(name, ratio <= TOLERANCE, detail)

    def extension(self, russian: Sequence[str], english: Sequence[str]) -> None:
        half, base = len(russian) // 2, self.like("gpt2")
        file = self.train("extended", "gpt2", russian[:half], "-extend", 4000)
        ratios = [count(file, texts) / count(base, texts) for texts in (russian[half:], english)]
        kept = base["model"]["vocab"].items() <= file["model"]["vocab"].items()
        good = kept and ratios[0] <= 0.5 and ratios[1] <= 1
        self.report("extended", good, f"{ratios[0]:.3f} times the tokens in Russian, {ratios[1]:.4f} in English")

    def controls(self, texts: Sequence[str]) -> None:
        """The reference gives Qwen's added tokens the ids that the file says, and an extension keeps them."""
        old = {token["content"]: token["id"] for token in self.like("qwen3")["added_tokens"]}
        for flag, size, want in (("-extend", 20, old), ("-vocab", SMALL, {text: i for i, text in enumerate(old)})):
            reference = Reference(compact(self.train(f"controls{flag}", "qwen3", texts, flag, size))).tokenizer
            good = all(reference.encode(text).ids == [number] for text, number in want.items())
            self.report(f"controls{flag}", good, f"{len(want)} added tokens")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tokgen", "shared", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--corpora", default="", help="only these, with commas between; else also all together")
    parser.add_argument("--sentencepiece", action="store_true", help="compare Unigram with it too")
    args = parser.parse_args()
    args.output.mkdir(parents=True)
    run = Run(args.tokgen, args.shared, args.output)
    corpora = {p.name.split(".")[0]: list(documents(read(p))) for p in sorted(args.shared.glob("corpus/*.txt.gz"))}
    run.extension(corpora["russian"], corpora["english"])
    run.controls(corpora["russian"][:20])
    chosen = {name: corpora[name] for name in args.corpora.split(",")} if args.corpora else dict(corpora)
    if not args.corpora:
        chosen["all"] = [text for texts in corpora.values() for text in texts]
    for name, texts in chosen.items():
        size = LARGE if name == "all" else SMALL
        run.merges(f"bpe-{name}", "", texts, size)
        run.merges(f"fallback-{name}", "mistral03", [line for text in texts[:100] for line in text.splitlines()], size)
        # The letters of some corpora alone fill the smaller size.
        size = size if len(set().union(*texts)) < SMALL // 4 else 2 * size
        run.quality(f"wordpiece-{name}", "bert-base-uncased", texts, size, False)
        run.quality(f"unigram-{name}", "t5", texts, size, args.sentencepiece)
    raise SystemExit(0 if run.good else 1)


if __name__ == "__main__":
    main()
