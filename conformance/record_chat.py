"""Rebuilds runtime/chat/testdata/snippets.jsonl.gz: what transformers makes of each line of snippets.txt."""

import json
import os
import time
from datetime import datetime
from pathlib import Path
from unittest.mock import patch

from transformers import PreTrainedTokenizerFast
from transformers.utils import chat_template_utils

from reference.answers import Json, write_cases

HERE = Path(__file__).parent
TESTDATA = HERE.parent / "runtime/chat/testdata"
VARIABLES = {
    "s": "Héllo, World",
    "w": " \u00a0a b\t c\x1f\n",
    "l": [3, 1, 2, 1],
    "d": {"z": 1.0, "a": ["é🙂", None, True], "e": {}, "f": []},
    "n": [12345678901234567890123, 1e-7, 1e21, -0.5, 100.0],
    "odd": "\"\\/\b\f\n\r\t\x00\x7f\x85\u2028\ufeff\U000e0001'",
    "p": [{"name": "b", "age": 2, "tag": "x"}, {"name": "A", "age": 1}, {"name": "a", "age": 2}],
}


def main() -> None:
    os.environ["TZ"] = "UTC"  # for strftime's %s
    time.tzset()
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(HERE / "testdata/gpt2.json"))
    messages = [{"role": "user", "content": "Hi"}]
    request = json.dumps({"messages": messages, "chat_template_kwargs": VARIABLES})
    cases: list[Json] = []
    with patch.object(chat_template_utils, "datetime") as clock:
        clock.now.return_value = datetime(2026, 3, 5, 14, 7, 9)
        for line in (TESTDATA / "snippets.txt").read_text(encoding="utf-8").splitlines():
            source = line.replace("⏎", "\n")
            try:
                text = tokenizer.apply_chat_template(messages, chat_template=source, tokenize=False, **VARIABLES)
                answer = {"text": text}
            except Exception as error:
                answer = {"error": f"{type(error).__name__}: {error}"}
            cases.append({"template": source, "request": request, **answer})
    write_cases(TESTDATA / "snippets.jsonl.gz", cases)


if __name__ == "__main__":
    main()
