"""Times transformers' apply_chat_template on the chat that BenchmarkChat of runtime/chat uses."""

import gzip
import json
import sys
from functools import partial
from pathlib import Path
from timeit import repeat

from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast

MODELS = {"qwen3": "qwen3", "llama3_1": "llama-3", "gptoss": "gpt-oss", "mistral_nemo": "tekken"}
CALLS = 100


def main() -> None:
    data = Path(sys.argv[1])
    request = json.loads((Path(__file__).parent.parent / "runtime/chat/testdata/long.json").read_text())
    for message in request["messages"]:
        for call in message.get("tool_calls", ()):
            call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    for template, model in MODELS.items():
        source = gzip.decompress((data / "models" / f"{model}.json.gz").read_bytes()).decode()
        t = PreTrainedTokenizerFast(tokenizer_object=Tokenizer.from_str(source), bos_token="<s>", eos_token="</s>")
        t.chat_template = (data / "chat/templates" / f"{template}.jinja").read_text()
        apply = partial(t.apply_chat_template, request["messages"], request["tools"], add_generation_prompt=True)
        print(f"transformers/{template}\t{min(repeat(apply, number=CALLS)) / CALLS * 1e9:.0f} ns/op")


if __name__ == "__main__":
    main()
