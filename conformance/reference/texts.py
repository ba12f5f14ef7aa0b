"""Makes texts that probe the places where tokenizers go wrong."""

import string
from collections.abc import Sequence
from random import Random

from .training import TEXT

# Each group holds characters that one step treats alike, or that Unicode versions disagree about.
GROUPS = (
    string.ascii_lowercase,
    string.ascii_letters,
    string.digits,
    string.punctuation,
    " ",
    " \t\r\n",
    " \n\x0b\x0c\x1c\x85\u00a0\u1680\u2003\u2028\u2029\u202f\u3000",
    "\x00\x01\x08\x1b\x7f\x9f\u00ad\u08e2\u200b\u200c\u200d\u200e\ufeff\ufffd\ue000\U000e0001\U0010ffff",
    "ea\u0300\u0301\u0303\u0323\u0327\u0345\u034f\u07fd\u0897\u08d4\u1734\u1cf2\u1df6\u3099\ufe0f",
    "éÉñßẞſKİıǅΣσςÅÅʰªᲉ꟎",
    "²½②٣४７Ⅷ〇\U00010d40",
    "ﬁ…™´㍿㋿Ａｂｶﾞ𝐀ﷺ",
    "的一是人们天气港口龥龦㐀豈\U00020000\U0002b820\U0002b920\U0002ebf0",
    "かがはのーカタナ・゠ゟ、。，！？「」",
    "한국어가ㅠ\u1100\u1161\u11a8",
    "абвгдеёжПРИВЕТ",
    "नमस्तेกำเรือاَلْ",
    "😀👍🏽❤\ufe0f\u200d🇫🇷\U0001fae9€©",
    "’“”—¿«\u2e43\u166d_‿",
    "▁ĠĊ# ",
)
FRAGMENTS = (
    *("'s", "'S", "'t", "'re", "'RE", "'ve", "'m", "'ll", "'Ll", "'d", "'ſ", "'l", "''", "``", " '", "n't"),
    *("\r\n", "\n\n", " \n", "\n ", "  ", "   ", "\t\t", "/\n/", ".\n", " .", " ,", " ?", "> </", "do not"),
    *("<0x41>", "<0xE4>", "##", "</w>", "<unk>", "<|", "|>", "1234567", "3.14", "camelCase", "HTTPServer"),
)
WORDS = TEXT.split()

EDGES = (
    *("", " ", "  ", "\n", "a", " a", "a ", "  a  b  ", "a\r\n\r\n b", "a  1", "\t\tx\n\n\n", "a--b", "-------"),
    *("Hello, world!", "it's IT'S we'll I'Ve it'ſ", "1 12 123 1234 1234567", "e\u0301 é Ａ\u0301", "ΟΔΟΣ İstanbul"),
    *("a" * 100, "a" * 101, "한" * 34, "ㅠ" * 31, " " * 70 + "x", "7" * 70, "天" * 70, "e" + "\u0301\u0323" * 20),
    *("👨\u200d👩\u200d👧", "\x01abc", "a\x00b\ufffdc", "▁a ▁▁b", "<0x41> ##ing</w>", "<td>one</td> </tr>"),
)


def _code_point(rng: Random) -> str:
    c = rng.randrange(rng.choice((0x100, 0x800, 0x3400, 0x10000, 0x20000, 0x110000)))
    return "\ufffd" if 0xD800 <= c < 0xE000 else chr(c)


def _fragment(rng: Random, tokens: Sequence[str]) -> str:
    roll = rng.random()
    if roll < 0.40:
        return "".join(rng.choices(rng.choice(GROUPS), k=rng.randint(1, 4)))
    if roll < 0.65:
        word = rng.choice(WORDS)[:16]
        return rng.choice(("", " ", " ")) + rng.choice((word, word, word, word.upper(), word.title()))
    if roll < 0.78:
        return rng.choice(FRAGMENTS)
    if roll < 0.88 and tokens:
        token = rng.choice(tokens)
        return rng.choice((token, token, token, f" {token} ", token[:-1], token[1:], token.upper()))
    if roll < 0.98:
        return _code_point(rng)
    return rng.choice(rng.choice(GROUPS)) * rng.randint(5, 70)


def short(rng: Random, tokens: Sequence[str]) -> str:
    """Returns a few fragments, among them whole and damaged spellings of the given added tokens."""
    return "".join(_fragment(rng, tokens) for _ in range(rng.randint(1, 9)))


def long(rng: Random, tokens: Sequence[str], size: int) -> str:
    """Returns about size bytes of prose with odd fragments between, to cross the engine's blocks."""
    parts: list[str] = []
    while size > 0:
        start = rng.randrange(len(TEXT))
        parts.append(TEXT[start : start + rng.randrange(200)] + short(rng, tokens))
        size -= len(parts[-1].encode())
    return "".join(parts)


def around(token: str) -> list[str]:
    """Returns an added token in each setting that its flags care about."""
    return [token, f"a{token}b", f"a \n {token} \n b", f"{token}{token} {token.upper()}."]
