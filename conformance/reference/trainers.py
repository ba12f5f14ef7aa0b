"""The reference's trainers, set up as transformers' train_new_from_iterator sets them up."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from tokenizers import Tokenizer, trainers
from tokenizers.pre_tokenizers import ByteLevel

from .answers import Json, compact
from .components import O200K, step, tokenizer
from .training import BYTE_TOKENS

# What tokgen trains without -like.
DEFAULT = tokenizer(
    step("BPE", vocab={}, merges=[]),
    pre_tokenizers=[
        step("Split", pattern={"Regex": O200K}, behavior="Isolated", invert=False),
        step("ByteLevel", add_prefix_space=False, trim_offsets=True, use_regex=False),
    ],
)


def is_control(token: Json, model: Json) -> bool:
    """The definition of docs/chat.md, for a tokenizer.json without a template."""
    text = token["content"]
    bracketed = text[0] + text[-1] in ("<>", "[]")
    return bool(token["special"]) or (bracketed and text not in dict(model["vocab"]))


def train(like: Json, texts: Iterable[str], size: int, special: Sequence[str] = (), min_frequency: int = 0) -> Json:
    """Returns a tokenizer.json. Unlike transformers, it keeps all control tokens, and any byte tokens."""
    model, added = dict(like["model"]), sorted(like["added_tokens"], key=lambda token: token["id"])
    kind = json.loads(Tokenizer.from_str(compact(like)).to_str())["model"]["type"]
    first = [*(token["content"] for token in added if is_control(token, model)), *special]
    options: dict[str, Any] = {"vocab_size": size, "show_progress": False}
    options["special_tokens"] = first + (BYTE_TOKENS if model.get("byte_fallback") else [])
    if '"ByteLevel"' in compact(like["pre_tokenizer"]):
        options["initial_alphabet"] = ByteLevel.alphabet()
    if kind == "Unigram":
        options["unk_token"] = model["vocab"][model["unk_id"]][0]
    else:
        options["min_frequency"] = min_frequency
        options |= {
            name: model[name] for name in ("continuing_subword_prefix", "end_of_word_suffix") if model.get(name)
        }
    made = Tokenizer.from_str(compact({**like, "added_tokens": [], "post_processor": None}))
    trainer = {"BPE": trainers.BpeTrainer, "WordPiece": trainers.WordPieceTrainer, "Unigram": trainers.UnigramTrainer}
    made.train_from_iterator(texts, trainer[kind](**options))
    result: Json = json.loads(made.to_str())
    return result
