"""Small tokenizers, each shaped like a published family."""

from collections.abc import Callable, Sequence
from itertools import product

from . import charsmap, training
from . import components as c
from .answers import Json
from .components import MARKER, added, byte_level, literal, metaspace, regex, replace, specials, split, step
from .training import BYTE_ALPHABET, BYTE_TOKENS

SIZE = 700
BYTE_DECODER = [byte_level(True, True, True)]
TO_MARKER = replace(literal(" "), MARKER)
FROM_MARKER = [replace(literal(MARKER), " "), step("ByteFallback"), step("Fuse")]
STRIP_SPACE = step("Strip", content=" ", start=1, stop=0)


def _byte_bpe(
    pre: Sequence[Json],
    tokens: Sequence[Json],
    *,
    first: Sequence[str] = (),
    normalizers: Sequence[Json] = (),
    processors: Sequence[Json] = (),
    from_ranks: bool = False,
) -> Json:
    model = training.bpe(training.words(normalizers, pre), SIZE, [*first, *BYTE_ALPHABET], ignore_merges=from_ranks)
    if from_ranks:
        training.add_every_split(model)
        # Only ignore_merges reaches these.
        model["vocab"] = training.numbered([*model["vocab"], "Ġlighthouse", "Ġmisunderstanding", "123"])
    return c.tokenizer(
        model, normalizers=normalizers, pre_tokenizers=pre, processors=processors, decoders=BYTE_DECODER, tokens=tokens
    )


def _splits(*patterns: str) -> list[Json]:
    return [*(split(regex(pattern)) for pattern in patterns), byte_level()]


def _begin(token: str, token_id: int) -> Json:
    return c.template(f"{token} A", f"{token} A {token}:1 B:1", {token: token_id})


def gpt2() -> Json:
    tokens = [added("<|endoftext|>", "special", "normalized")]
    return _byte_bpe([byte_level(use_regex=True)], tokens, processors=[byte_level(True)])


def cl100k() -> Json:
    pre = [split(regex(c.CL100K), "Removed", True), byte_level()]
    return _byte_bpe(pre, specials("<|endoftext|>", "<|fim_prefix|>", "<|im_start|>"))


def llama3() -> Json:
    first = ["<|begin_of_text|>", "<|eot_id|>", "<|reserved_special_token_0|>"]
    processors = [byte_level(True), _begin(first[0], 0)]
    return _byte_bpe(_splits(c.CL100K), specials(*first), first=first, processors=processors, from_ranks=True)


def o200k() -> Json:
    tokens = specials("<|startoftext|>", "<|endoftext|>", "<|start|>", "<|end|>")
    return _byte_bpe(_splits(c.O200K), tokens, processors=[byte_level(True)], from_ranks=True)


def tekken() -> Json:
    first = ["<unk>", "<s>", "</s>", "[INST]", "<SPECIAL_4>", "<SPECIAL_5>"]
    return _byte_bpe(_splits(c.TEKKEN), specials(*first), first=first, processors=[_begin("<s>", 1)], from_ranks=True)


def deepseek() -> Json:
    first = ["<｜begin▁of▁sentence｜>", "<｜end▁of▁sentence｜>"]
    tokens = [*specials(*first), added("<｜User｜>", "normalized")]
    return _byte_bpe(_splits(*c.DEEPSEEK), tokens, first=first, processors=[byte_level(True)])


def qwen() -> Json:
    tokens = [*specials("<|endoftext|>", "<|im_start|>"), added("<think>"), added("</think>")]
    return _byte_bpe(_splits(c.QWEN), tokens, normalizers=[step("NFC")], processors=[byte_level()])


def roberta() -> Json:
    first = ["<s>", "<pad>", "</s>", "<unk>"]
    processor = step("RobertaProcessing", sep=["</s>", 2], cls=["<s>", 0], trim_offsets=True, add_prefix_space=False)
    tokens = [*specials(*first), added("<mask>", "special", "lstrip")]
    return _byte_bpe([byte_level(trim=True, use_regex=True)], tokens, first=first, processors=[processor])


def added_tokens() -> Json:
    """Has a token for each combination of flags, tokens that overlap, and tokens of white space."""
    choices = product(*(((), (flag,)) for flag in c.ADDED_FLAGS))
    tokens = [added(f"<T{i}>", *(flag for part in choice for flag in part)) for i, choice in enumerate(choices)]
    tokens += [added("cat", "single_word"), added("Ferry", "normalized"), added("éx"), added("T1"), added("<T1>>")]
    tokens += [added("    ", "normalized"), added("  ", "normalized"), added("天气", "single_word", "normalized")]
    normalizers = [step("NFKC"), step("Lowercase")]
    pre = [byte_level(True, True, True)]
    return _byte_bpe(pre, tokens, normalizers=normalizers, processors=pre)


def clip() -> Json:
    normalizers = [step("NFC"), replace(regex(r"\s+"), " "), step("Lowercase")]
    pre = [split(regex(c.CLIP), "Removed", True), byte_level(use_regex=True)]
    start, end = "<|startoftext|>", "<|endoftext|>"
    first = [start, end, *BYTE_ALPHABET, *(b + "</w>" for b in BYTE_ALPHABET)]
    model = training.bpe(training.words(normalizers, pre), SIZE, first, unk_token=end, end_of_word_suffix="</w>")
    processor = step("RobertaProcessing", sep=[end, 1], cls=[start, 0], trim_offsets=False, add_prefix_space=False)
    tokens = [added(start, "special", "normalized"), added(end, "special")]
    return c.tokenizer(
        model, normalizers=normalizers, pre_tokenizers=pre, processors=[processor], decoders=BYTE_DECODER, tokens=tokens
    )


def _fallback_bpe(
    normalizers: Sequence[Json], pre: Sequence[Json], decoders: Sequence[Json], tokens: Sequence[Json] = ()
) -> Json:
    first = ["<unk>", "<s>", "</s>"]
    counts = training.words([TO_MARKER], [split(regex(f"{MARKER}*[^{MARKER}\n]+"))])
    model = training.bpe(counts, SIZE, [*first, *BYTE_TOKENS], unk_token="<unk>", fuse_unk=True, byte_fallback=True)
    training.add_every_split(model)
    return c.tokenizer(
        model,
        normalizers=normalizers,
        pre_tokenizers=pre,
        processors=[_begin("<s>", 1)],
        decoders=decoders,
        tokens=[*specials(*first), *tokens],
    )


def llama2() -> Json:
    return _fallback_bpe([step("Prepend", prepend=MARKER), TO_MARKER], [], [*FROM_MARKER, STRIP_SPACE])


def mistral() -> Json:
    return _fallback_bpe([], [metaspace("first", False)], [*FROM_MARKER, STRIP_SPACE], specials("[INST]"))


def gemma() -> Json:
    """Has one token that spans a marker, one that merging never yields, and added tokens in ordinary text."""
    tokens = [added(text) for text in ("\n", "\n\n", "\t\t", MARKER * 3, "<table>", "<tr>")]
    file = _fallback_bpe([TO_MARKER], [split(literal(" "), "MergedWithPrevious")], FROM_MARKER, tokens)
    model = file["model"]
    model["merges"] = [["<", "/"], [MARKER, "</"], [">", f"{MARKER}</"], *model["merges"]]
    extra = ["</", f"{MARKER}</", f">{MARKER}</", f"{MARKER}yyyy", *(token["content"] for token in tokens)]
    model["vocab"] = training.numbered([*model["vocab"], *extra])
    for token in file["added_tokens"]:
        token["id"] = model["vocab"][token["content"]]
    return file


def bert() -> Json:
    first = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    normalizers = [
        step("BertNormalizer", clean_text=True, handle_chinese_chars=True, strip_accents=None, lowercase=True)
    ]
    pre = [step("BertPreTokenizer")]
    return c.tokenizer(
        training.word_piece(training.words(normalizers, pre), SIZE, first, "[UNK]", "##", 100),
        normalizers=normalizers,
        pre_tokenizers=pre,
        processors=[c.template("[CLS] A [SEP]", "[CLS] A [SEP] B:1 [SEP]:1", {"[CLS]": 2, "[SEP]": 3})],
        decoders=[step("WordPiece", prefix="##", cleanup=True)],
        tokens=specials(*first),
    )


def t5() -> Json:
    first = ["<pad>", "</s>", "<unk>", "<extra_id_0>"]
    normalizers = [
        step("Precompiled", precompiled_charsmap=charsmap.build(charsmap.RULES)),
        step("Strip", strip_left=False, strip_right=True),
        replace(regex(" {2,}"), MARKER),
    ]
    pre = [metaspace("first", True)]
    return c.tokenizer(
        training.unigram(training.words(normalizers, pre), SIZE, first, "<unk>"),
        normalizers=normalizers,
        pre_tokenizers=pre,
        processors=[c.template("A </s>", "A </s> B </s>", {"</s>": 1})],
        decoders=[metaspace("always", True)],
        tokens=specials(*first),
    )


def word_level() -> Json:
    normalizers = [step("NFD"), step("StripAccents"), step("Lowercase")]
    pre = [step("Whitespace")]
    model = training.word_level(training.words(normalizers, pre), SIZE, ["[UNK]"], "[UNK]")
    return c.tokenizer(model, normalizers=normalizers, pre_tokenizers=pre, tokens=specials("[UNK]"))


FAMILIES: dict[str, Callable[[], Json]] = {
    build.__name__.replace("_", ""): build
    for build in (
        *(gpt2, cl100k, llama3, o200k, tekken, deepseek, qwen, roberta, added_tokens, clip),
        *(llama2, mistral, gemma, bert, t5, word_level),
    )
}
