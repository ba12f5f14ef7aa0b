"""Rebuilds testdata/formats: small tokenizers in the other formats, with the answers of each one's reference.

With --real, it records published files too, on the hard inputs and the corpora of a data folder.
"""

import argparse
import base64
import io
import json
import re
import shutil
import subprocess
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import mistral_common
import sentencepiece
import tiktoken
from gguf import TokenType
from huggingface_hub import snapshot_download
from mistral_common.tokens.tokenizers.tekken import Tekkenizer
from sentencepiece import sentencepiece_model_pb2
from tiktoken.load import load_tiktoken_bpe
from tiktoken_ext import openai_public
from transformers import AutoTokenizer

from reference import llamacpp, texts, training
from reference.answers import DIGEST_DOCUMENTS, Json, Reference, compact, documents, read, write_cases
from reference.components import step

HERE = Path(__file__).parent
TESTDATA = HERE / "testdata"

# Takes a text and whether special tokens are parsed and added. None is for no answer.
Encoder = Callable[[str, bool], list[int] | None]

EXTRA = (
    "<sep>a <sep> b<sep>",
    "  two   spaces  ",
    "Ａ\u0301 e\u0301 ﬁ ｶﾞ ① 한글 \u1100\u1161 \x01x",
    "-" * 23 + " aaaaaaa ......",
    "it's IT'S it'ſ don't'LL we'Re",
    "1 12 1234 1234567 ٣٤٥٦٧ 12345x ½²",
    "ÉcoleÉtéabcDEFghi ПриветМИР हिन्दी a\u0301b",
    "a~b ~~ $5+`c` ^|<=> a_b/c\r\n/\n\n  \n\t\tx" + " " * 21 + "y\u3000。\u00a0z\u2003 ",
    "x\u1c89y 1\U00010d40\U00010d4123 \ua7cb's \u2427 {}~^<",
    "中文，日本語のカタカナ。ไทย 〇々 “x”…",
    "<s>a</s> [CLS] b[MASK] <mask> <|endoftext|><new> x<|im_end|>",
)


def encoder(source: Path) -> Encoder:
    """Returns the reference for a source."""
    if source.is_dir():
        auto = AutoTokenizer.from_pretrained(source)
        return lambda text, full: auto.encode(text, add_special_tokens=full, split_special_tokens=not full)
    if source.suffix == ".gguf":
        return llamacpp.Vocabulary(source).encode
    if source.suffix == ".json":
        tekken = Tekkenizer.from_file(source)
        return lambda text, full: None if full else tekken.encode(text, bos=False, eos=False)
    if source.suffix == ".tiktoken":
        openai_public.load_tiktoken_bpe = lambda *_, **__: load_tiktoken_bpe(str(source))
        ranks = tiktoken.Encoding(**openai_public.ENCODING_CONSTRUCTORS[source.stem]())
        return lambda text, full: ranks.encode(text, allowed_special="all") if full else ranks.encode_ordinary(text)
    processor = sentencepiece.SentencePieceProcessor(model_file=str(source))
    return lambda text, full: None if full else processor.encode(text)


def cases(encode: Encoder, inputs: Sequence[str]) -> list[Json]:
    return [{"text": text, "ids": encode(text, False), "full_ids": encode(text, True)} for text in inputs]


def train_pieces(path: Path, **options: Any) -> Any:
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(training.TEXT.splitlines()),
        model_writer=model,
        vocab_size=900,
        hard_vocab_limit=False,
        num_threads=1,
        minloglevel=2,
        **options,
    )
    proto = sentencepiece_model_pb2.ModelProto.FromString(model.getvalue())
    proto.normalizer_spec.ClearField("normalization_rule_tsv")
    path.write_bytes(proto.SerializeToString())
    return proto


def small_pieces(out: Path) -> None:
    """Writes SentencePiece models, and two of them as GGUF."""
    rules = out / "rules.tsv"
    rules.write_text("FF21\t41\nFF21 301\tC1\n65 301\tE9\nFB01\t66 69\n9\t20\nA\t20\n1\t\n3000\t20\n73\t53\n")
    mapped = {"normalization_rule_tsv": str(rules), "user_defined_symbols": ["<sep>"]}
    plain = {"normalization_rule_name": "identity", "remove_extra_whitespaces": False}
    train_pieces(out / "bpe-mapped.model", model_type="bpe", **mapped)
    train_pieces(out / "bpe-suffix.model", model_type="bpe", treat_whitespace_as_suffix=True, **plain)
    train_pieces(out / "unigram-bytes.model", byte_fallback=True, add_dummy_prefix=False, **mapped)
    models = {
        "llama": train_pieces(out / "bpe-bytes.model", model_type="bpe", byte_fallback=True, **plain),
        "t5": train_pieces(out / "unigram.model", **mapped),
    }
    rules.unlink()
    for name, proto in models.items():
        pieces_gguf(out / f"{name}.gguf", name, proto)


def pieces_gguf(path: Path, name: str, proto: Any) -> None:
    spec, texts = proto.normalizer_spec, [p.piece for p in proto.pieces]
    llamacpp.write(
        path,
        texts,
        [p.type for p in proto.pieces],
        model=name,
        scores=[p.score for p in proto.pieces],
        unknown_token_id=texts.index("<unk>"),
        eos_token_id=texts.index("</s>"),
        add_space_prefix=spec.add_dummy_prefix,
        remove_extra_whitespaces=spec.remove_extra_whitespaces,
        **({"precompiled_charsmap": spec.precompiled_charsmap} if spec.precompiled_charsmap else {}),
    )


def charsmap(rules: dict[str, str]) -> bytes:
    """Returns rules as SentencePiece's trainer compiles them."""
    with TemporaryDirectory() as folder:
        table = Path(folder) / "rules.tsv"
        rows = ("\t".join(" ".join(f"{ord(c):X}" for c in side) for side in rule) for rule in rules.items())
        table.write_text("".join(f"{row}\n" for row in rows))
        proto = train_pieces(Path(folder) / "rules.model", model_type="char", normalization_rule_tsv=str(table))
    return bytes(proto.normalizer_spec.precompiled_charsmap)


def piece_patches() -> dict[str, bytes]:
    """Returns fields that change the settings of a model when they are appended to it."""
    patches: dict[str, Json] = {}
    spaced = charsmap({" .": ".", " a": "A ", "b ": " ", "\r\n": " ", "\t": " ", "\x01": "", "e": " e"})
    for dummy, squeeze, suffix in product((False, True), repeat=3):
        spacing = {"add_dummy_prefix": dummy, "remove_extra_whitespaces": squeeze}
        patch = {"normalizer_spec": spacing, "trainer_spec": {"treat_whitespace_as_suffix": suffix}}
        name = f"dummy={dummy} squeeze={squeeze} suffix={suffix}"
        patches[name] = patch
        if dummy:
            patches[f"{name} spaced"] = {**patch, "normalizer_spec": {**spacing, "precompiled_charsmap": spaced}}
    rules = {"and": "&", "an": "1", "anna": "", "e  ": "€", "é": "e\u0301", "\ufffd": "?", "s": "ss"}
    off = {"add_dummy_prefix": False, "remove_extra_whitespaces": False, "escape_whitespaces": False}
    patches["denormalizer"] = {"denormalizer_spec": {"precompiled_charsmap": charsmap(rules), **off}}
    return {name: sentencepiece_model_pb2.ModelProto(**patch).SerializeToString() for name, patch in patches.items()}


def piece_settings(out: Path, names: Sequence[str], count: int) -> None:
    """Records models under each setting, on random texts and on random ids."""
    parts = [" ", " ", "  ", "▁", "\t", "\r\n", "\x01", "\0", "\u3000", "a", "b", ".", "the", "é", "<sep>"]
    rng, patches, settings = Random(1), piece_patches(), []
    for file, (name, patch) in product(names, patches.items()):
        processor = sentencepiece.SentencePieceProcessor(model_proto=(out / file).read_bytes() + patch)
        inputs = [*parts, " \x01", *("".join(rng.choices(parts, k=rng.randrange(7))) for _ in range(count))]
        ids = {processor.id_to_piece(i): i for i in range(len(processor)) if not processor.is_unknown(i)}
        odd = ["▁", "▁▁", "▁the", "the▁", *"andes", *(f"<0x{b:02X}>" for b in " é▁😀".encode())]
        blank, pools = ids["▁"], [list(ids.values()), *[[ids[piece] for piece in odd if piece in ids]] * 3]
        sequences = [[blank, *processor.encode("the")], processor.encode("pot and lid, anna ann")]
        for _ in range(count):
            drawn = (rng.choice(rng.choice([*pools, [blank]])) for _ in range(rng.randrange(8)))
            sequences.append([ids["</s>"]] * rng.randrange(2) + [i for i in drawn if not processor.is_control(i)])
        settings.append(
            {
                "file": file,
                "name": name,
                "patch": base64.b64encode(patch).decode(),
                "cases": [{"text": text, "ids": processor.encode(text)} for text in inputs],
                "decoded": [{"ids": sequence, "text": processor.decode(sequence)} for sequence in sequences],
            }
        )
    (out / "pieces").mkdir()
    write_cases(out / "pieces/answers.jsonl.gz", settings)


def small_folders(out: Path) -> None:
    """Writes the vocabularies of the recorded tokenizer.json files as transformers once saved them."""
    added = {"9000": {"content": "<new>", "lstrip": True}, "9001": {"content": "<|im_end|>", "special": True}}
    folders: dict[str, tuple[str, dict[str, Json]]] = {
        "bert-cased": ("bert", {"config": {"model_type": "bert"}, "tokenizer_config": {"do_lower_case": False}}),
        "bert-added": ("bert", {"config": {"model_type": "distilbert"}, "added_tokens": {"<new>": 9000}}),
        "mpnet": ("bert", {"tokenizer_config": {"tokenizer_class": "MPNetTokenizer"}}),
        "opt": ("gpt2", {"config": {"model_type": "opt"}, "tokenizer_config": {"add_bos_token": True}}),
        "bart": (
            "roberta",
            {
                "tokenizer_config": {"tokenizer_class": "BartTokenizer", "add_prefix_space": True},
                "special_tokens_map": {"mask_token": {"content": "<mask>", "lstrip": True}},
            },
        ),
        "qwen": ("qwen", {"tokenizer_config": {"tokenizer_class": "Qwen2Tokenizer", "added_tokens_decoder": added}}),
        "clip": ("clip", {"tokenizer_config": {"tokenizer_class": "CLIPTokenizer"}}),
    }
    for name, (base, files) in folders.items():
        model, folder = json.loads(read(TESTDATA / f"{base}.json"))["model"], out / name
        folder.mkdir()
        if base == "bert":
            (folder / "vocab.txt").write_text("".join(f"{token}\n" for token in model["vocab"]), encoding="utf-8")
        else:
            merges = (m if isinstance(m, str) else " ".join(m) for m in model["merges"])
            (folder / "merges.txt").write_text("\n".join(["#version: 0.2", *merges, ""]), encoding="utf-8")
            files = {**files, "vocab": model["vocab"]}
        for file, value in files.items():
            (folder / f"{file}.json").write_text(compact(value), encoding="utf-8")

    words = list(json.loads(read(TESTDATA / "bert.json"))["model"]["vocab"])
    marked = [w[2:] if w.startswith("##") else w if re.fullmatch(r"\[.+\]", w) else "▁" + w for w in words]
    roles = {"unknown": "[UNK]", "bos": "[CLS]", "seperator": "[SEP]"}
    llamacpp.write(
        out / "bert.gguf",
        marked,
        [TokenType.CONTROL if w[0] == "[" and len(w) > 1 else TokenType.NORMAL for w in marked],
        model="bert",
        **{f"{role}_token_id": words.index(token) for role, token in roles.items()},
    )


def small_tekken(out: Path) -> None:
    ranks = load_tiktoken_bpe(str(HERE.parent / "gen/testdata/small.tiktoken"))
    tokens = [bytes([b]) for b in range(256)] + [token for token in ranks if len(token) > 1]
    pattern = json.loads(read(TESTDATA / "tekken.json"))["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"]
    sizes = {"default_vocab_size": 700, "default_num_special_tokens": 30}
    vocab = [
        {"rank": i, "token_bytes": base64.b64encode(t).decode(), "token_str": None} for i, t in enumerate(tokens[:720])
    ]
    file = {"config": {"pattern": pattern, **sizes, "version": "v3"}, "vocab": vocab}
    (out / "tekken.json").write_text(compact(file), encoding="utf-8")


def split_cases(encoder_for: Callable[[str], Encoder], name: str, inputs: Sequence[str]) -> list[Json]:
    """Returns a pre-tokenizer's answers, from another name where llama.cpp has changed it since the reference."""
    name = "tekken" if name == "pixtral" else name
    answers = cases(encoder_for(name), inputs)
    if name not in ("gpt-4o", "llama4", "kanana2", "talkie", "minimax-m2", "tekken"):
        return answers
    # Their words now take marks, as Granite's do. tekken differs from that at numbers and contractions.
    granite, kept = encoder_for("granite-embed-multi-97m"), []
    for case in answers:
        text = case["text"]
        categories = {unicodedata.category(c)[0] for c in text}
        if "M" not in categories:
            kept.append(case)
        elif name != "tekken" or ("N" not in categories and "'" not in text):
            kept.append({**case, "ids": granite(text, False)})
    return kept


def named_encoder(path: Path, tokens: Sequence[str], types: Sequence[int], values: Json, name: str) -> Encoder:
    llamacpp.write(path, tokens, types, pre=name, **values)
    return llamacpp.Vocabulary(path).encode


def vocabulary_kind(names: str, flags: str) -> str:
    """Returns which vocabulary suits a row of the pre-tokenizers' table."""
    if "whitespace" in names:  # with another model than its own, llama.cpp aborts at a space
        return "words"
    return "marks" if "notBytes" in flags else "bytes"


def splits(out: Path, inputs: Sequence[str], size: int) -> None:
    """Records each pre-tokenizer that llama.cpp knows, with vocabularies whose merges would cross any split."""
    source = (HERE.parent / "internal/compiler/formats/gguf/patterns.go").read_text(encoding="utf-8")
    table = source.partition("var preTokenizers")[2]
    rows = re.findall(r'(?m)^\t\{("[^{]*?"), ([\w |]+), \[\]string', table)
    spell = step("ByteLevel", add_prefix_space=False, trim_offsets=False, use_regex=False)
    empty = {"model": step("WordLevel", vocab={}, unk_token=""), "pre_tokenizer": spell}
    in_bytes = Reference(compact(empty)).tokenizer.pre_tokenizer.pre_tokenize_str
    vocabularies = {
        "bytes": (training.BYTE_ALPHABET[1:], [piece for text in inputs for piece, _ in in_bytes(text)], "Ġspaces"),
        "marks": (
            training.BYTE_TOKENS,
            [text.replace(" ", "▁").replace("\0", "?") for text in inputs if text],
            "spaces",
        ),
        "words": (
            training.BYTE_TOKENS,
            [word.replace("\0", "?") for text in inputs for word in text.split()],
            "spaces",
        ),
    }
    (out / "splits").mkdir()
    groups: dict[str, Json] = {}
    for kind, (first, samples, whole) in vocabularies.items():
        model = training.bpe(Counter(samples), size, ["<s>", "<unk>", *first])
        tokens = list(dict.fromkeys([*model["vocab"], whole]))
        merges = [" ".join(m) for m in model["merges"]]
        values = {"model": "whitespace" if kind == "words" else "gpt2", "merges": merges, "bos_token_id": 0}
        types, path = [TokenType.CONTROL] * 2 + [TokenType.NORMAL] * (len(tokens) - 2), out / f"splits/{kind}.gguf"
        names = [re.findall(r"[\w.-]+", names) for names, flags in rows if vocabulary_kind(names, flags) == kind]
        for name in [*(name for row in names for name in row), "?"]:
            try:
                answers = split_cases(partial(named_encoder, path, tokens, types, values), name, inputs)
            except llamacpp.UnknownError:
                continue
            group = groups.setdefault(compact(answers), {"file": path.name, "names": [], "cases": answers})
            group["names"].append(name)
            for case in answers[1:]:
                case.pop("full_ids")
    write_cases(out / "splits/answers.jsonl.gz", groups.values())


def controls(out: Path) -> None:
    """Records which tokens stop a completion and which are controls, in random vocabularies."""
    ends = "<|eot_id|> <|im_end|> <|end|> <|return|> <|call|> <|flush|> <|calls|> <end_of_turn> <|endoftext|> </s> "
    ends += "<|eom_id|> <EOT> _<EOT> [EOT] [EOS] <|end_of_text|> <end_of_utterance> <eos> <turn|> <|tool_response> "
    ends += "<｜end▁of▁sentence｜> <|channel|> <|message|> <|start|> <|constrain|> <|user|>"
    # Of two spellings of one role, llama.cpp takes whichever its hash table has first.
    roles = [
        "<|fim_prefix|> <fim-prefix> <fim_prefix> <｜fim▁begin｜> <PRE> ▁<PRE> <|code_prefix|> <|prefix|>",
        "<|fim_suffix|> <fim-suffix> <fim_suffix> <｜fim▁hole｜> <SUF> ▁<SUF> <|code_suffix|> <|suffix|>",
        "<|fim_middle|> <fim-middle> <fim_middle> <｜fim▁end｜> <MID> ▁<MID> <|code_middle|> <|middle|>",
        "<|fim_pad|> <fim-pad> <fim_pad> <PAD> [PAD]",
        "<|fim_repo|> <|repo_name|> <fim-repo> <REPO> <reponame>",
        "<|file_sep|> <|sep|>",
    ]
    keys = "eot eom fim_pre fim_suf fim_mid fim_pad fim_rep fim_sep prefix suffix middle"
    (out / "controls").mkdir()
    rng, path, answers = Random(1), out / "controls/drawn.gguf", []
    for _ in range(60):
        tokens = ["a", "b", rng.choice(["c", "<|plamo:eos|>"]), "d", "e", "<0x0A>", *rng.sample(ends.split(), 12)]
        tokens += [rng.choice(role.split()) for role in roles]
        types = rng.choices([TokenType.NORMAL, TokenType.CONTROL, TokenType.USER_DEFINED], k=len(tokens))
        named = {f"{key}_token_id": rng.choice([3, 4]) for key in rng.sample(keys.split(), 2)}
        llamacpp.write(path, tokens, types, model="llama", **named)
        vocabulary, file = llamacpp.Vocabulary(path), base64.b64encode(path.read_bytes()).decode()
        answers.append({"file": file, "stops": vocabulary.stops(), "controls": vocabulary.controls()})
    path.unlink()
    write_cases(out / "controls/answers.jsonl.gz", answers)


def real_sources(out: Path, shared: Path) -> None:
    for packed in [
        *shared.glob("formats/*.gguf.gz"),
        *shared.glob("formats/*.model.gz"),
        *shared.glob("models/*.tiktoken.gz"),
    ]:
        (out / packed.stem).write_bytes(read(packed))
    data = Path(mistral_common.__file__).parent / "data"
    for name in ("tekken_240718.json", "tekken_240911.json"):
        shutil.copy(data / name, out)
    shutil.copy(data / "mistral_instruct_tokenizer_240323.model.v3", out / "mistral.model")
    t5 = Path(snapshot_download("google-t5/t5-small", allow_patterns="spiece.model")) / "spiece.model"
    shutil.copy(t5, out / "t5.model")
    pieces_gguf(out / "t5-small.gguf", "t5", sentencepiece_model_pb2.ModelProto.FromString(t5.read_bytes()))
    kept = [
        "vocab.*",
        "merges.txt",
        "config.json",
        "tokenizer_config.json",
        "special_tokens_map.json",
        "added_tokens.json",
    ]
    for repo in (
        "dslim/bert-base-NER",
        "distilbert/distilbert-base-uncased",
        "sentence-transformers/all-mpnet-base-v2",
        "openai-community/gpt2",
        "FacebookAI/roberta-base",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
    ):
        folder, snapshot = out / repo.partition("/")[2], Path(snapshot_download(repo, allow_patterns=kept))
        folder.mkdir()
        for file in (file for pattern in kept for file in snapshot.glob(pattern)):
            shutil.copy(file, folder)


def real_documents(shared: Path) -> Iterator[str]:
    for corpus in sorted(shared.glob("corpus/*.txt.gz")):
        yield from islice(documents(read(corpus)), DIGEST_DOCUMENTS)


def check_converted(tokgen: Path, source: Path, answers: Sequence[Json]) -> bool:
    """Reports whether tokenizers gives the answers from the converted source, or else tokgen warned."""
    file = source.with_name("converted.tmp")
    flags = ["-encoding", source.stem] if source.suffix == ".tiktoken" else ["-inexact"]
    log = subprocess.run([tokgen, "convert", "-o", file, *flags, source], check=True, capture_output=True, text=True)
    got = Reference(file.read_text(encoding="utf-8")).ids([case["text"] for case in answers])
    file.unlink()
    wrong = sum(ids != case["ids"] for ids, case in zip(got, answers, strict=True))
    warned = "tokenizer.json cannot" in log.stderr
    print(
        f"{source.name}: converted, {wrong} of {len(answers)} texts differ{', as warned' if warned else ''}", flush=True
    )
    return warned or wrong == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", nargs=3, type=Path, metavar=("SHARED", "OUTPUT", "TOKGEN"))
    real = parser.parse_args().real
    out = real[1] if real else TESTDATA / "formats"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    for write in (small_pieces, small_folders, small_tekken):
        write(out)
    if real:
        real_sources(out, real[0])
        hard = [*EXTRA, *(json.loads(line)["text"] for line in read(real[0] / "hard-inputs.jsonl").splitlines())]
        inputs = [*hard, *real_documents(real[0])]
    else:
        rng = Random(1)
        hard = [*EXTRA, training.TEXT[:600]]
        inputs = [*EXTRA, *texts.EDGES, *(texts.short(rng, ["<sep>", "<new>"]) for _ in range(30)), training.TEXT]
    good = True
    for source in sorted(out.iterdir()):
        answers = cases(encoder(source), inputs)
        write_cases(out / f"{source.name}.jsonl.gz", answers, 1 if real else 9)
        good &= not real or check_converted(real[2], source, answers)
    small = ["bpe-bytes.model", "bpe-suffix.model", "unigram-bytes.model"]
    piece_settings(out, [path.name for path in sorted(out.glob("*.model"))] if real else small, 2000 if real else 40)
    controls(out)
    splits(out, hard, 9000 if real else 900)
    raise SystemExit(0 if good else 1)


if __name__ == "__main__":
    main()
