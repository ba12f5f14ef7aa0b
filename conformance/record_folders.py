"""Draws model folders with random settings, and records what AutoTokenizer makes of each.

Without arguments it rebuilds testdata/folders/answers.jsonl.gz, and the registry of transformers'
classes that the generator embeds. A folder is stored as its settings and the names of its other
files in testdata.
"""

import argparse
import importlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import transformers
from tokenizers import Tokenizer
from transformers import AutoTokenizer
from transformers.convert_slow_tokenizer import SLOW_TO_FAST_CONVERTERS
from transformers.models.auto import tokenization_auto as auto
from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

from reference import texts
from reference.answers import Json, write_cases

HERE = Path(__file__).parent
TESTDATA = HERE / "testdata"
REGISTRY = HERE.parent / "internal/compiler/formats/transformers/registry.tsv"
BACKEND = "TokenizersBackend"
ROLES = ("bos", "eos", "pad", "unk", "cls", "sep", "mask")


def registry() -> Iterator[tuple[str, str, str]]:
    """Yields the facts by which AutoTokenizer chooses a class, and the lists that classes hold."""

    def resolved(name: str) -> str:
        found = getattr(auto.tokenizer_class_from_name(name), "__name__", "")
        return BACKEND if found in ("PythonBackend", "MistralCommonBackend") else found

    names = {*dir(transformers), *SLOW_TO_FAST_CONVERTERS, "BloomTokenizer", BACKEND}
    names |= set(filter(None, auto.TOKENIZER_MAPPING_NAMES.values()))
    for name in sorted(n for n in names if n == BACKEND or n.endswith(("Tokenizer", "TokenizerFast"))):
        if resolved(name) and not (name.endswith("Fast") and resolved(name) == resolved(name[:-4])):
            yield "class", name, resolved(name)
    for kind, name in sorted(auto.TOKENIZER_MAPPING_NAMES.items()):
        if name:
            yield "model", kind, BACKEND if name == "MistralCommonBackend" else name.removesuffix("Fast")
            if kind in auto.CONFIG_MAPPING_NAMES:
                yield "default", kind, resolved(name) or BACKEND
    for kind in sorted(auto.MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS):
        yield "distrusted", kind, "yes"
    yield "repositories", BACKEND, " ".join(auto.MODEL_IDS_TO_TOKENIZERS_BACKEND)
    for name in ("MBart", "MBart50", "Nllb"):
        module = importlib.import_module(f"transformers.models.{name.lower()}.tokenization_{name.lower()}")
        yield "languages", f"{name}Tokenizer", " ".join(module.FAIRSEQ_LANGUAGE_CODES)
    for language, code in sorted(TO_LANGUAGE_CODE.items()):
        yield "whisper", language, code


def files_of(base: str) -> dict[str, str]:
    """Returns a folder's vocabulary, as the names of its files and their sources in testdata."""
    if "=" in base:
        name, model = base.split("=")
        return {name: f"formats/{model}.model"}
    if base.endswith("/"):
        found = sorted((TESTDATA / "formats" / base).iterdir())
        return {f.name: f"formats/{base}{f.name}" for f in found if f.stem in ("vocab", "merges")}
    return {"tokenizer.json": f"{base}.json"}


BYTES = "gpt2 gpt2 qwen llama3 roberta cl100k deepseek"
MARKED = "llama2 llama2 mistral gemma tokenizer.model=bpe-bytes tokenizer.model=bpe-mapped"
PIECES = "t5 t5 spiece.model=unigram"
FAIRSEQ = "t5 sentencepiece.bpe.model=unigram"

# Classes, model types and vocabularies that go together. The commonest stand twice.
KINDS = (
    *2 * [("GPT2 GPT2 CodeGen", "gpt2 opt phi llama gpt_bigcode", f"{BYTES} opt/")],
    *2 * [("Qwen2 Qwen2 Qwen3_5", "qwen2 qwen3 qwen3_5", "qwen qwen gpt2 qwen/")],
    *3 * [("Llama", "llama llama mistral phi3 qwen2", f"{MARKED} llama3")],
    *2 * [("Bert Bert DistilBert Electra ConvBert DPRQuestionEncoder", "bert distilbert dpr", "bert bert mpnet/")],
    *2 * [("PreTrained Bloom Unheard", "llama bert modernbert unheard", f"{BYTES} {MARKED} bert t5 wordlevel")],
    ("PreTrained", "llama mistral", "tokenizer.model=bpe-bytes tokenizer.model=bpe-mapped tokenizer.model=unigram"),
    ("CodeLlama", "llama", MARKED),
    ("Gemma Gemma Siglip2", "gemma gemma3", MARKED),
    ("Roberta Bart Longformer Deberta", "roberta bart deberta", "roberta roberta gpt2 bart/"),
    ("GPTNeoX Cohere Whisper", "gpt_neox olmo cohere", BYTES),
    ("CLIP", "clip", "clip clip/"),
    ("MPNet", "mpnet", "bert mpnet/"),
    ("T5", "t5 mt5", PIECES),
    ("XLMRoberta XLMRoberta Camembert", "xlm-roberta camembert", FAIRSEQ),
    ("Albert XLNet BigBird FNet", "albert xlnet", PIECES),
    ("DebertaV2", "deberta-v2", "t5 spm.model=unigram"),
    ("Pegasus MBart", "pegasus mbart", "t5"),
    ("Nllb", "nllb-moe", "llama2"),
)
FLAGS = (
    *("add_prefix_space", "legacy", "do_lower_case", "strip_accents", "tokenize_chinese_chars", "add_bos_token"),
    *("add_eos_token", "trim_offsets", "keep_accents", "split_by_punct", "predict_timestamps", "legacy_behaviour"),
)
NEW = ("<|turn|>", "<|aux|>", "[PAD]", "<new>", "New Word", "the", "ing", "é", "<mask>", "<|im_end|>", "<extra_id_1>")
WHISPER = ["<|startoftranscript|>", "<|en|>", "<|translate|>", "<|transcribe|>", "<|notimestamps|>"]
TEXTS = ("Clay pot", " Hi,  École 中文 1234\n", "``a'' b  ", "a\tb\n\nc  1", "e\u0301 Ａ <sep> ✓", "")


class Draw:
    """One folder's settings."""

    def __init__(self, rng: Random, own: list[Json]) -> None:
        self.rng = rng
        self.own = own
        self.pool = [*NEW, *(token["content"] for token in own[:5])]

    def maybe(self, chance: float) -> bool:
        return self.rng.random() < chance

    def flags(self, *more: str) -> Json:
        names = ("lstrip", "rstrip", "single_word", "normalized", *more)
        return {"content": self.rng.choice(self.pool)} | {n: self.maybe(0.35) for n in names if self.maybe(0.7)}

    def token(self) -> Any:
        return self.flags("special") | {"__type": "AddedToken"} if self.maybe(0.3) else self.rng.choice(self.pool)

    def some(self) -> list[Any]:
        return [self.token() for _ in range(self.rng.randrange(4))]

    def config(self) -> Json:
        rng = self.rng
        config: Json = {flag: self.maybe(0.5) for flag in FLAGS if self.maybe(0.35)}
        config |= {f"{role}_token": None if self.maybe(0.15) else self.token() for role in ROLES if self.maybe(0.2)}
        listed = {str(t["id"]): {k: v for k, v in t.items() if k != "id"} for t in self.own if self.maybe(0.9)}
        listed |= {str(rng.randrange(1400, 1410)): self.flags("special") for _ in range(rng.randrange(4))}
        options: list[tuple[float, str, Any]] = [
            (0.5, "added_tokens_decoder", listed),
            (0.3, "additional_special_tokens", self.some()),
            (0.25, "extra_special_tokens", rng.choice([self.some(), {}, {"audio_token": rng.choice(NEW)}, None])),
            (0.15, "image_token", self.token()),
            (0.05, "model_specific_special_tokens", {"video_token": rng.choice(NEW)}),
            (0.2, "model_max_length", rng.choice([float("inf"), float("nan"), 10**30, 512])),
            (0.2, "extra_ids", rng.choice([0, 3, 100])),
            (0.1, "split_special_tokens", self.maybe(0.2)),
            (0.1, "task", "translate"),
            (0.1, "language", "English"),
            (0.05, "auto_map", {"AutoTokenizer": ["own.OwnTokenizer", None]}),
        ]
        config |= {name: value for chance, name, value in options if self.maybe(chance)}
        return dict(rng.sample(list(config.items()), len(config)))

    def token_map(self) -> Json:
        values: Json = {f"{r}_token": self.flags() if self.maybe(0.5) else self.rng.choice(self.pool) for r in ROLES}
        values["additional_special_tokens"] = self.rng.sample(self.pool, 2)
        return {name: value for name, value in values.items() if self.maybe(0.3)}


def draw(rng: Random) -> tuple[str, dict[str, Json], list[str]]:
    """Returns a vocabulary, the files of settings, and the tokens that are worth a try."""
    classes, kinds, bases = (rng.choice(words.split()) for words in rng.choice(KINDS))
    file = files_of(bases).get("tokenizer.json")
    d = Draw(rng, json.loads((TESTDATA / file).read_bytes())["added_tokens"] if file else [])
    config = d.config()
    settings = {"tokenizer_config.json": config}
    name = f"{classes}Tokenizer{rng.choice(['', 'Fast'])}"
    if d.maybe(0.8):
        config["tokenizer_class"] = name
    if d.maybe(0.5) or "tokenizer_class" not in config:
        settings["config.json"] = {"model_type": kinds} | ({"tokenizer_class": name} if d.maybe(0.2) else {})
    if d.maybe(0.4):
        settings["special_tokens_map.json"] = d.token_map()
    if d.maybe(0.3):
        settings["added_tokens.json"] = {text: rng.randrange(1400, 1410) for text in rng.sample(NEW, 2)}
    if classes == "Whisper":
        config["extra_special_tokens"] = WHISPER
    if classes in ("MBart", "Nllb"):
        config["src_lang"] = config["image_token"] = "<new>"
    return bases, settings, d.pool


def plain() -> Iterator[tuple[str, dict[str, Json], list[str]]]:
    """Yields folders that have one setting each."""
    llama = {"tokenizer_class": "LlamaTokenizer"}
    for base, config in (
        ("gpt2", {"added_tokens_decoder": {"957": {"content": "<|turn|>", "special": True}}}),
        ("gpt2", {"additional_special_tokens": ["<|aux|>"]}),
        ("gpt2", {"pad_token": "[PAD]"}),
        ("gpt2", {"added_tokens_decoder": {"956": {"content": "<|endoftext|>", "special": True, "rstrip": True}}}),
        ("gpt2", {"tokenizer_class": "GPT2Tokenizer", "add_prefix_space": True}),
        ("qwen", {"cls_token": "<think>"}),
        ("llama2", llama | {"legacy": False}),
        ("llama2", llama | {"legacy": True}),
        ("tokenizer.model=bpe-bytes", llama | {"add_bos_token": True}),
        ("bert", {"tokenizer_class": "BertTokenizer", "do_lower_case": False}),
    ):
        yield (
            base,
            {"tokenizer_config.json": config},
            ["<|turn|>", "<|aux|>", "[PAD]", "<|endoftext|>", "<s>", "<think>"],
        )


def answers(folder: Path, inputs: list[str]) -> Json:
    loaded = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    added = loaded.added_tokens_decoder
    cases = []
    for text in inputs:
        ids = loaded.encode(text)
        decoded = Tokenizer.decode(loaded.backend_tokenizer, ids, skip_special_tokens=True)
        cases.append({"text": text, "full_ids": ids, "decoded_skip": decoded})
    pair = loaded("Clay pot", "the lid", return_token_type_ids=True)
    return {
        "class": type(loaded).__name__,
        "cases": cases,
        "pair": [pair["input_ids"], pair["token_type_ids"]],
        "size": max(loaded.get_vocab().values()) + 1,
        # A token that is added again without `normalized` still decodes to its normalized text.
        "decodes": all(t.normalized or loaded.convert_ids_to_tokens(i) == t.content for i, t in added.items()),
        "added": {token.content: number for number, token in added.items()},
        "roles": loaded.special_tokens_map,
    }


def record(rng: Random, base: str, settings: dict[str, Json], tokens: list[str]) -> Json | None:
    """Returns None for a folder on which transformers fails."""
    inputs = [*TEXTS, *(f"{t}[INST] a {t} b{t}{t.lower()}c" for t in tokens), texts.short(rng, tokens)]
    written = {name: json.dumps(value) for name, value in settings.items()}
    with tempfile.TemporaryDirectory() as name:
        for file, source in files_of(base).items():
            shutil.copy(TESTDATA / source, Path(name, file))
        for file, text in written.items():
            Path(name, file).write_text(text, encoding="utf-8")
        try:
            return {"copies": files_of(base), "settings": written} | answers(Path(name), inputs)
        except Exception:  # tokenizers raises nothing narrower
            return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", nargs="?", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folders", type=int, default=40)
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()
    rng = Random(arguments.seed)
    folders = []
    if arguments.output is None:
        REGISTRY.write_text("".join("\t".join(row) + "\n" for row in registry()), encoding="utf-8")
        folders = [record(rng, *folder) for folder in plain()]
    drawn = [record(rng, *draw(rng))]
    while len(drawn) - drawn.count(None) < arguments.folders:
        drawn.append(record(rng, *draw(rng)))
    print(f"{arguments.folders} folders; transformers failed on {drawn.count(None)} more")
    output = arguments.output or TESTDATA / "folders/answers.jsonl.gz"
    output.parent.mkdir(parents=True, exist_ok=True)
    write_cases(output, filter(None, folders + drawn))


if __name__ == "__main__":
    main()
