"""Times `tokgen train` beside other trainers, each as a whole process on all cores. Linux only.

BPE is byte-level with GPT-2's pattern, the only one that gigatoken trains with. Unigram has T5's pipeline.
"""

import argparse
import gzip
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

VOCAB = 32_000
LEAST_BYTES = 200_000_000
DOCUMENT = 10_000
GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


def documents(corpus: Path) -> Iterator[str]:
    with corpus.open(encoding="utf-8") as lines:
        yield from (json.loads(line)["text"] for line in lines)


def peer(name: str, kind: str, corpus: Path, like: Path) -> None:
    """Trains in this process."""
    if name == "gigatoken":
        import gigatoken

        gigatoken.train_bpe(gigatoken.JsonlFileSource([corpus]), VOCAB, ["<|endoftext|>"])
    elif name == "rustbpe":
        import rustbpe

        rustbpe.Tokenizer().train_from_iterator(documents(corpus), VOCAB, pattern=GPT2)
    elif name == "sentencepiece":
        import sentencepiece

        sentencepiece.SentencePieceTrainer.train(
            input=corpus.with_suffix(".txt"),
            model_prefix=corpus.with_name("pieces"),
            model_type=kind.lower(),
            vocab_size=VOCAB,
            num_threads=os.cpu_count(),
            minloglevel=2,
        )
    else:
        from tokenizers import Tokenizer, pre_tokenizers, trainers

        options: dict[str, Any] = {"vocab_size": VOCAB, "show_progress": False}
        trainer = (
            trainers.BpeTrainer(initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), **options)
            if kind == "BPE"
            else trainers.UnigramTrainer(special_tokens=["<unk>"], unk_token="<unk>", **options)
        )
        Tokenizer.from_file(str(like)).train_from_iterator(documents(corpus), trainer)


def texts(roots: Sequence[Path]) -> Iterator[str]:
    """Yields the text files under roots, gzipped or not, in documents that end with a line."""
    for path in (p for root in roots for p in ([root] if root.is_file() else sorted(root.rglob("*")))):
        if path.is_file() and not path.is_symlink() and "testdata" not in path.parts:
            data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            text, start = "" if b"\0" in data else data.decode(errors="ignore"), 0
            while start < len(text):
                end = text.find("\n", start + DOCUMENT) + 1 or len(text)
                yield text[start:end]
                start = end


def prepare(roots: Sequence[Path], folder: Path) -> None:
    """Writes the corpus and a tenth of it, as JSON Lines and as plain text."""
    shuffled = list(texts(roots))
    Random(1).shuffle(shuffled)
    for name, part in (("whole", shuffled), ("tenth", shuffled[::10])):
        with (folder / f"{name}.jsonl").open("w", encoding="utf-8") as lines:
            lines.writelines(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in part)
        with (folder / f"{name}.txt").open("w", encoding="utf-8") as plain:
            plain.writelines(part)


def measure(command: Sequence[Any]) -> tuple[float, float]:
    """Returns the median seconds and peak MB of three runs, or of one that takes over half a minute."""
    runs: list[tuple[float, float]] = []
    while len(runs) < 3 and not (runs and runs[0][0] > 30):
        start, process = time.perf_counter(), subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{command} failed")
        runs.append((time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6))
    return statistics.median(run[0] for run in runs), statistics.median(run[1] for run in runs)


def report(args: argparse.Namespace) -> None:
    folder, me = args.folder, [sys.executable, __file__]
    folder.mkdir(parents=True, exist_ok=True)
    # A child's peak starts at its parent's, so this process stays small.
    subprocess.run([*me, "prepare", folder, *args.texts], check=True)
    if (size := (folder / "whole.txt").stat().st_size) < LEAST_BYTES:
        raise SystemExit(f"TRAIN_TEXT has {size / 1e6:.0f} MB of text, and needs {LEAST_BYTES / 1e6:.0f}")
    print(f"{size / 1e6:.0f} MB, {VOCAB} tokens, {os.cpu_count()} cores.\n")
    print("| Model | Trainer | Seconds | Times tokgen's | Peak MB |\n|---|---|--:|--:|--:|")
    for kind, model, names in (
        ("BPE", "gpt2", ("gigatoken", "rustbpe", "tokenizers", "sentencepiece")),
        ("Unigram", "t5", ("sentencepiece", "tokenizers")),
    ):
        like = folder / f"{model}.json"
        like.write_bytes(gzip.decompress((args.shared / f"models/{model}.json.gz").read_bytes()))
        ours = [args.tokgen, "train", "-o", folder / "trained.json", "-vocab", str(VOCAB), "-like", like]
        commands = {
            "tokgen": [*ours, folder / "whole.jsonl"],
            "tokgen, a tenth of the text": [*ours, folder / "tenth.jsonl"],
        }
        for name in (name for name in names if not args.peers or name in args.peers.split(",")):
            python = args.reference_python if name == "tokenizers" else sys.executable
            commands[name] = [python, __file__, "peer", name, kind, folder / "whole.jsonl", like]
        base = 0.0
        for name, command in commands.items():
            seconds, peak = measure(command)
            base = base or seconds
            print(f"| {kind} | {name} | {seconds:.2f} | {seconds / base:.2f} | {peak:.0f} |", flush=True)


def main() -> None:
    match sys.argv[1:]:
        case ["peer", name, kind, corpus, like]:
            peer(name, kind, Path(corpus), Path(like))
        case ["prepare", folder, *roots]:
            prepare([Path(root) for root in roots], Path(folder))
        case _:
            parser = argparse.ArgumentParser(description=__doc__)
            for option in ("--tokgen", "--shared", "--folder", "--reference-python"):
                parser.add_argument(option, type=Path, required=True)
            parser.add_argument("--peers", default="", help="only these, with commas between")
            parser.add_argument("texts", type=Path, nargs="+")
            report(parser.parse_args())


if __name__ == "__main__":
    main()
