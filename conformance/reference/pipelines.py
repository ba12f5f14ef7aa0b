"""Draws tokenizers that combine components and options at random."""

from collections.abc import Callable
from random import Random

from . import charsmap, training
from . import components as c
from .answers import Json, Reference, compact
from .components import MARKER, step
from .families import FROM_MARKER, STRIP_SPACE, TO_MARKER
from .training import BYTE_ALPHABET, BYTE_TOKENS

UNK = "<unk>"
SPECIALS = [UNK, "<s>", "</s>"]
BEHAVIORS = ("Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous")
SCHEMES = ("always", "first", "never")
FAMILY_PATTERNS = ((c.GPT2,), (c.CL100K,), (c.QWEN,), (c.O200K,), (c.TEKKEN,), c.DEEPSEEK, (c.CLIP,))
REGEXES = (
    *(c.GPT2, c.CL100K, c.O200K, *c.DEEPSEEK, r"\s+", r"\s", " {2,}", r"\w+|[^\w\s]+", r"\d", r"\p{P}", r"[\r\n]+"),
    *(r"\p{Han}+", r"[\p{L}&&[^\p{Han}]]+", r"\d{1,3}(?=(?:\d{3})*\b)", r"\p{N}{1,3}+", r"\p{L}++ ?+", r"\s+(?!\S)"),
    *(r"^\s+", r"\s+$", r"\A ", r"\s\z", r"\bthe\b", r"(?i:the|s)", r"\p{Lu}\p{Ll}*", r"e*", r" ?[^(\s|[.,!?…。，])]+"),
    *(r"[a-z]+?e", r"\p{M}+", r"..?", "▁+", r"[^\n]+\n"),
)
LITERALS = (" ", " ", "  ", "\n", "-", ".", "e", "the", ". ", "''", "é", "天气", MARKER)
CONTENTS = ("", " ", " ", MARKER, "x", "--", "é", " a ", "\n", "$1")
ADDED = (
    *("<mask>", "<|user|>", "<|user|>\n", "<|", "[X]", "<s>>", "s>", "cat", "the", "The", " the", "the ferry", "ing"),
    *("  ", "    ", "\n", "\n\n", "\t", ". ", ",", "é", "e\u0301", "天气", "。", "ﬁ", "😀", "▁▁", "Ġa", "12", "<0x41>"),
)
CHARSMAP = charsmap.build(charsmap.RULES)


class Draw:
    """The choices that make one tokenizer."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng

    def coin(self, odds: float = 0.5) -> bool:
        return self.rng.random() < odds

    def some(self, draw: Callable[[], Json], *counts: int) -> list[Json]:
        return [draw() for _ in range(self.rng.choice(counts))]

    def pattern(self) -> Json:
        return c.regex(self.rng.choice(REGEXES)) if self.coin(0.6) else c.literal(self.rng.choice(LITERALS))

    def metaspace(self) -> Json:
        return c.metaspace(self.rng.choice(SCHEMES), self.coin(), self.rng.choice((MARKER, MARKER, MARKER, "_", " ")))

    def byte_level(self) -> Json:
        return c.byte_level(self.coin(0.3), self.coin(), self.coin())

    def normalizer(self) -> Json:
        pick, coin = self.rng.choice, self.coin
        bert = {"clean_text": coin(), "handle_chinese_chars": coin(), "lowercase": coin()}
        options = [
            *map(step, ("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt")),
            step("BertNormalizer", strip_accents=pick((None, True, False)), **bert),
            step("Strip", strip_left=coin(), strip_right=coin()),
            step("Prepend", prepend=pick((MARKER, " ", "ab"))),
            step("Precompiled", precompiled_charsmap=CHARSMAP),
            c.replace(self.pattern(), pick(CONTENTS)),
            c.replace(self.pattern(), pick(CONTENTS)),
            TO_MARKER,
        ]
        return step("ByteLevel") if coin(0.02) else pick(options)

    def pre_tokenizer(self) -> Json:
        pick = self.rng.choice
        return pick(
            [
                *map(step, ("BertPreTokenizer", "Whitespace", "WhitespaceSplit", "UnicodeScripts")),
                step("Punctuation", behavior=pick(BEHAVIORS)),
                step("Digits", individual_digits=self.coin()),
                step("CharDelimiterSplit", delimiter=pick(" -\n，")),
                step("FixedLength", length=pick((1, 3, 5, 40))),
                *(c.split(self.pattern(), pick(BEHAVIORS), self.coin(0.3)) for _ in range(4)),
                self.metaspace(),
                self.byte_level(),
            ]
        )

    def decoder(self) -> Json:
        pick = self.rng.choice
        return pick(
            [
                *map(step, ("ByteFallback", "Fuse")),
                step("WordPiece", prefix=pick(("##", "@")), cleanup=self.coin()),
                step("BPEDecoder", suffix=pick(("</w>", "_"))),
                step("CTC", pad_token=UNK, word_delimiter_token=pick(("|", MARKER)), cleanup=self.coin()),
                step("Strip", content=pick(" ▁e"), start=pick((0, 1, 2)), stop=pick((0, 0, 1))),
                c.replace(self.pattern(), pick(CONTENTS)),
                self.metaspace(),
                self.byte_level(),
            ]
        )

    def processors(self) -> list[Json]:
        ids = {"<s>": 1, "</s>": 2}
        ends = {"sep": ["</s>", 2], "cls": ["<s>", 1]}
        options = [
            [],
            [c.template(self.rng.choice(("<s> A", "A </s>", "<s> <s> A:1 </s>", "A")), "<s> A </s> B:1", ids)],
            [step("BertProcessing", **ends)],
            [step("RobertaProcessing", trim_offsets=self.coin(), add_prefix_space=self.coin(), **ends)],
        ]
        return self.some(self.byte_level, 0, 0, 1) + self.rng.choice(options)

    def shape(self) -> tuple[list[Json], list[Json], list[Json]]:
        """Returns normalizers, pre-tokenizers and decoders. Half are near a published shape, to reach fast paths."""
        normalizers, pre = self.some(self.normalizer, 0, 0, 1, 1, 2), self.some(self.pre_tokenizer, 0, 0, 0, 1)
        roll = self.rng.random()
        if roll < 0.25:
            splits = [c.split(c.regex(pattern)) for pattern in self.rng.choice(FAMILY_PATTERNS)]
            return (
                normalizers,
                [*pre, *splits, c.byte_level(self.coin(0.2), use_regex=self.coin(0.1))],
                [c.byte_level()],
            )
        if roll < 0.33:
            return [*normalizers, step("Prepend", prepend=MARKER), TO_MARKER], pre, [*FROM_MARKER, STRIP_SPACE]
        if roll < 0.5:
            return normalizers, [*pre, self.metaspace()], [self.metaspace()]
        pre = self.some(self.pre_tokenizer, 0, 1, 1, 2, 3)
        return self.some(self.normalizer, 0, 1, 2, 3), pre, self.some(self.decoder, 0, 1, 1, 2, 3)

    def model(self, normalizers: list[Json], pre: list[Json]) -> Json:
        pick, coin = self.rng.choice, self.coin
        counts, size = training.words(normalizers, pre), pick((20, 200, 500))
        byte_level = any(s["type"] == "ByteLevel" for s in normalizers + pre)
        fallback = coin(0.1 if byte_level else 0.5)
        first = SPECIALS + (BYTE_ALPHABET if byte_level and coin(0.9) else [])
        if fallback:
            first += BYTE_TOKENS if coin(0.7) else [token for token in BYTE_TOKENS if coin(0.9)]
        roll = self.rng.random() * (3 if byte_level else 1)
        if roll < 0.25:
            return training.unigram(counts, size, first, UNK, fallback)
        if roll < 0.42:
            return training.word_piece(counts, size, first, UNK, pick(("##", "##", "@", "")), pick((100, 100, 7)))
        if roll < 0.48:
            return training.word_level(counts, size, first, UNK)
        model = training.bpe(
            counts,
            size,
            first,
            unk_token=UNK if coin(0.7) else None,
            fuse_unk=coin(),
            byte_fallback=fallback,
            ignore_merges=coin(0.3),
            continuing_subword_prefix="##" if coin(0.15) else None,
            end_of_word_suffix="</w>" if coin(0.2) else None,
        )
        self.disorder(model)
        return model

    def disorder(self, model: Json) -> None:
        """Makes the merges of a BPE model what no trainer writes: incomplete, repeated or out of order."""
        if not model["continuing_subword_prefix"] and self.coin(0.3):
            training.add_every_split(model)
        merges = model["merges"]
        if self.coin(0.2):
            merges[:] = [pair for pair in merges if self.coin(0.95)]
        if self.coin(0.1):
            merges += self.rng.sample(merges, len(merges) // 10)
        if self.coin(0.15):
            self.rng.shuffle(merges)

    def renumber(self, model: Json) -> None:
        """Shuffles ids and leaves gaps, which may make added tokens collide with the vocabulary."""
        if isinstance(model["vocab"], dict):
            tokens = list(model["vocab"])[len(SPECIALS) :]
            ids = self.rng.sample(range(len(SPECIALS), self.rng.choice((len(tokens) + 20, 70_000))), len(tokens))
            model["vocab"].update(zip(tokens, ids, strict=True))

    def added(self, file: Json) -> list[Json]:
        """Returns added tokens whose normalized forms differ: between equal ones the reference picks at random."""
        normalizer = Reference(compact(file)).tokenizer.normalizer
        tokens = {content: c.added(content, "special") for content in SPECIALS}
        for content in self.rng.sample(ADDED, self.rng.choice((0, 2, 4, 8))):
            token = c.added(content, *(flag for flag in c.ADDED_FLAGS if self.coin(0.3)))
            form = normalizer.normalize_str(content) if normalizer and token["normalized"] else content
            if form:
                tokens.setdefault(form, token)
        return list(tokens.values())


def draw(rng: Random) -> Json:
    """Returns a tokenizer.json. The reference may fail on it, and then this may raise too."""
    d = Draw(rng)
    normalizers, pre, decoders = d.shape()
    model = d.model(normalizers, pre)
    if d.coin(0.15):
        d.renumber(model)
    tokens = d.added(c.tokenizer(model, normalizers=normalizers))
    return c.tokenizer(
        model, normalizers=normalizers, pre_tokenizers=pre, processors=d.processors(), decoders=decoders, tokens=tokens
    )
