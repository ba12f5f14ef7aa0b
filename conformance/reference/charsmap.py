"""Writes the double-array trie that a Precompiled normalizer carries."""

import base64
import struct
from collections.abc import Mapping
from itertools import count

HAS_LEAF = 1 << 8
IS_VALUE = 1 << 31
OFFSET_SHIFT = 10

# Like SentencePiece's own map, it deletes, shortens, lengthens, and has keys that are prefixes of others.
RULES = {
    **{chr(c): chr(c - 0xFEE0) for c in range(0xFF01, 0xFF5F)},
    **dict.fromkeys("\t\n\r\x0c\u00a0\u2003\u2028\u3000\u200b\ufeff\ufffd▁", " "),
    **dict.fromkeys("\x01\x02\x08\x0b\x1b\x7f", ""),
    "e\u0301": "é",
    "a\u0300": "à",
    "n\u0303": "ñ",
    "Ａ\u0301": "Á",
    "か\u3099": "が",
    "ｶ": "カ",
    "ｶﾞ": "ガ",
    "ﬁ": "fi",
    "…": "...",
    "½": "1⁄2",
    "²": "2",
    "②": "2",
    "™": "TM",
    "´": " \u0301",
    "㍿": "株式会社",
    "𝐀": "A",
}


def build(rules: Mapping[str, str]) -> str:
    """Returns the precompiled_charsmap that replaces each key with its value."""
    pool = bytearray()
    values: dict[bytes, int] = {}
    for key, replacement in rules.items():
        values[key.encode()] = len(pool)
        pool += replacement.encode() + b"\0"

    units = {0: 0}
    bases: set[int] = set()

    def place(node: int, suffixes: dict[bytes, int]) -> None:
        # A node's children lie at base ^ label, and its value at label 0.
        labels = sorted({s[0] if s else 0 for s in suffixes})
        base = next(b for b in count(256) if b not in bases and all(b ^ c not in units for c in labels))
        bases.add(base)
        units[node] |= (node ^ base) << OFFSET_SHIFT
        units.update({base ^ c: c for c in labels})
        if b"" in suffixes:
            units[node] |= HAS_LEAF
            units[base] = IS_VALUE | suffixes[b""]
        for c in filter(None, labels):
            place(base ^ c, {s[1:]: v for s, v in suffixes.items() if s and s[0] == c})

    place(0, values)
    size = (max(units) | 255) + 1
    trie = struct.pack(f"<{size}I", *(units.get(i, 0) for i in range(size)))
    return base64.b64encode(struct.pack("<I", len(trie)) + trie + pool).decode()
