"""Rebuilds runtime/chat/testdata/generation.jsonl.gz: transformers' masks for each line of generation.txt.

With --real it records published templates and tokenizers instead, for `go test ./runtime/chat -mask-answers OUT`.
"""

import argparse
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from unittest.mock import patch

from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast
from transformers.utils import chat_template_utils

from reference.answers import Json, read, write_cases

HERE = Path(__file__).parent
TESTDATA = HERE.parent / "runtime/chat/testdata"
SMALL = ["gpt2", "roberta", "qwen", "llama2", "mistral", "gemma", "t5", "bert"]
REAL = ["qwen3", "llama-3", "gpt-oss", "deepseek", "gemma-3", "tekken", "llama-2", "mistral03", "gpt2"]


def chat(*texts: str) -> list[Json]:
    return [{"role": ["user", "assistant"][i % 2], "content": text} for i, text in enumerate(texts)]


REQUESTS: list[Json] = [
    {"messages": chat("What is the time?", "It is noon.", "Thanks", "You are welcome")},
    {"messages": chat("Count", "One, two, th")},
    {"messages": chat("", "", " ", "\n\n  so  \n")},
    {"messages": chat("Cafe\u0301 \ufb01 İ", "\u0301潮汐 🌊▁x", "é", "\U000e0041ß"), "add_generation_prompt": True},
]


def cases(models: list[Path], templates: list[str], requests: list[Json]) -> Iterator[Json]:
    for model in models:
        backend = Tokenizer.from_str(read(model).decode())
        tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, bos_token="<s>", eos_token="</s>")
        for template in templates:
            for given in requests:
                request = {"add_generation_prompt": False, **given}
                options = {name: value for name, value in request.items() if name != "messages"}
                options |= options.pop("chat_template_kwargs", {})
                try:
                    out = tokenizer.apply_chat_template(
                        request["messages"],
                        chat_template=template,
                        return_assistant_tokens_mask=True,
                        **options,
                    )
                except Exception:
                    continue  # record_chat.py has the failures
                yield {
                    "model": model.name.split(".")[0],
                    "template": template,
                    "request": json.dumps(request),
                    "ids": out["input_ids"],
                    "mask": "".join(map(str, out["assistant_masks"])),
                }


def parse_arguments(members: Json) -> Json:
    """Does what a server does before it calls transformers."""
    if isinstance(members.get("arguments"), str):
        with suppress(ValueError):
            members["arguments"] = json.loads(members["arguments"] or "{}")
    return members


def real_cases(shared: Path, folders: list[Path]) -> Iterator[Json]:
    files = [file for folder in [shared / "chat/templates", *folders] for file in sorted(folder.glob("*.jinja"))]
    texts = [file.read_text(encoding="utf-8") for file in files]
    marked = [text for text in texts if re.search(r"\{%-?\s*generation\s*-?%\}", text)]
    lines = (shared / "chat/requests.jsonl").read_text(encoding="utf-8").splitlines()
    requests = [json.loads(line, object_hook=parse_arguments)["request"] for line in lines]
    return cases([shared / f"models/{name}.json.gz" for name in REAL], marked, REQUESTS + requests)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", nargs="+", type=Path, metavar="PATH", help="OUT, the data folder, more templates")
    real = parser.parse_args().real
    with patch.object(chat_template_utils, "datetime") as clock:
        clock.now.return_value = datetime(2026, 3, 5, 14, 7, 9)
        if real:
            write_cases(real[0], real_cases(real[1], real[2:]), level=1)
            return
        lines = (TESTDATA / "generation.txt").read_text(encoding="utf-8").splitlines()
        templates = [line.replace("⏎", "\n") for line in lines]
        models = [HERE / f"testdata/{name}.json" for name in SMALL]
        write_cases(TESTDATA / "generation.jsonl.gz", cases(models, templates, REQUESTS))


if __name__ == "__main__":
    main()
