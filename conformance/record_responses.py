"""Rebuilds internal/reply/regions/testdata/replies.jsonl.gz: what transformers' parse_response makes of replies.

The response templates are those of templates.json beside it. Each has a way to write a random reply here.
"""

import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

from transformers.utils.chat_parsing import parse_response

from reference.answers import Json, write_cases

TESTDATA = Path(__file__).parent.parent / "internal/reply/regions/testdata"
WORDS = ["Oslo", "é語🙂", "a b", "007", "12", "3.0", "1e3", "null", "True", "x<y", "[1]", "{}", "a,b", "c:d", "\\", '"']
PROPERTIES = {
    "s": {"type": "string"},
    "n": {"type": "integer"},
    "x": {"type": "number"},
    "b": {"type": "boolean"},
    "o": {"type": "object"},
    "l": {"type": "array"},
    "maybe": {"anyOf": [{"type": "string"}, {"type": "null"}]},
    "either": {"type": ["integer", "string"], "nullable": True},
}
TOOLS = [{"type": "function", "function": {"name": "look", "parameters": {"type": "object", "properties": PROPERTIES}}}]

rng = random.Random(1)
Call = tuple[str, Json]


def text() -> str:
    """Returns some that may have white space around it."""
    inside = rng.choice([" ", "\n", "\u00a0"]).join(rng.choices(WORDS, k=rng.choice([1, 1, 3])))
    return rng.choice(["", "", " ", "\n"]) + inside + rng.choice(["", "", "\t", "\n\x1f"])


def value(depth: int = 2) -> Any:
    match rng.randrange(7 if depth else 5):
        case 0:
            return rng.choice([0, -17, 2**53 - 1, 2.5, 1e-7, True, False, None])
        case 5:
            return [value(depth - 1) for _ in range(rng.randrange(3))]
        case 6:
            return {key: value(depth - 1) for key in rng.sample(["k", "name", "é"], rng.randrange(3))}
    return text()


def random_calls() -> list[Call]:
    def arguments() -> Json:
        return {key: value() for key in rng.sample([*PROPERTIES, "other"], rng.randrange(4))}

    return [(rng.choice(["look", "look", "go_on"]), arguments()) for _ in range(rng.randrange(3))]


def dumps(v: Any) -> str:
    return json.dumps(v, ensure_ascii=rng.random() < 0.3, indent=rng.choice([None, None, 1]))


def shuffled(**members: Any) -> Json:
    return dict(rng.sample(list(members.items()), len(members)))


def bare(v: Any) -> str:
    """Spells a string as it is, and anything else as JSON."""
    return v if isinstance(v, str) else dumps(v)


def dialect(v: Any) -> str:
    """Spells JSON with bare keys, and a token for a quote."""
    match v:
        case str():
            return f"<q>{v}<q>"
        case list():
            return "[" + ",".join(map(dialect, v)) + "]"
        case dict():
            return "{" + ", ".join(f"{key}:{dialect(item)}" for key, item in v.items()) + "}"
    return dumps(v)


def python(v: Any) -> str:
    match v:
        case str():
            return dumps(v) if rng.random() < 0.5 else "'" + dumps(v)[1:-1] + "'"
        case list():
            return "[" + ", ".join(map(python, v)) + "]"
        case dict():
            return "{" + ", ".join(f"{python(key)}: {python(item)}" for key, item in v.items()) + "}"
    return repr(v)


def each(calls: list[Call], write: Callable[[str, Json], str], between: str = "") -> str:
    return between.join(write(*call) for call in calls)


def tags(arguments: Json, write: Callable[[str, Any], str]) -> str:
    return "".join(write(*pair) for pair in arguments.items())


def sometimes(part: str) -> str:
    return rng.choice(["", part])


def thought() -> str:
    return sometimes(f"<muse>{text()}</muse>\n")


def write_json(calls: list[Call]) -> str:
    return thought() + text() + each(calls, lambda f, a: f"\n<use>{dumps(shuffled(name=f, arguments=a))}\n</use>")


def write_list(calls: list[Call]) -> str:
    items = [shuffled(tool=f, key=f"c{i}", input=a) for i, (f, a) in enumerate(calls)]
    return thought() + sometimes(f"<say>{text()}</say>") + f"<use>{dumps(items)}</use>"


def write_headers(calls: list[Call]) -> str:
    notes = "".join(f" on=notes<body>{text()}<next>" for _ in range(rng.randrange(3)))
    uses = each(calls, lambda f, a: f" on=tools.{f}{sometimes(' json')}<body>{dumps(a)}", "<next>")
    return notes + (uses or f" on=user<body>{text()}")


def write_dialect(calls: list[Call]) -> str:
    return each(calls, lambda f, a: f"<use>run:{f}{dialect(a)}</use>") + sometimes(text())


def write_tags(calls: list[Call]) -> str:
    def write(name: str, arguments: Json) -> str:
        return (
            f"\n<use>\n<fn {name}>\n" + tags(arguments, lambda k, v: f"<arg {k}>\n{bare(v)}\n</arg>\n") + "</fn></use>"
        )

    return text() + "</muse>" + text() + each(calls, write)


def write_guessed(calls: list[Call]) -> str:
    def write(name: str, arguments: Json) -> str:
        return (
            "<use>" + tags(arguments, lambda k, v: f"<{k}>{bare(v)}</{k}>" * rng.choice([1, 1, 3])) + f"</use>{name};"
        )

    return sometimes(text() + "</muse>") + sometimes(text()) + each(calls, write)


def write_typed(calls: list[Call]) -> str:
    def write(key: str, v: Any) -> str:
        return f'<arg raw="{isinstance(v, str)}" key="{key}">{bare(v)}</arg>'

    return text() + each(calls, lambda f, a: f"<use>{f}\n{tags(a, write)}</use>")


def write_lines(calls: list[Call]) -> str:
    def write(name: str, arguments: Json) -> str:
        return (
            f"<use>{name}|" + tags(arguments, lambda k, v: f" {k} := {dialect(v) if k < 'n' else bare(v)}|") + "</use>"
        )

    extras = [
        f"<n>{rng.choice(['7', ' -1_000 '])}</n>",
        f"<x>{rng.choice(['.5', '2e3'])}</x>",
        "<b> TRUE</b>",
        "<b>no</b>",
    ]
    return "".join(rng.choices(extras, k=3)) + sometimes(f"<plan>{text()}</plan>") + text() + each(calls, write)


def write_python(calls: list[Call]) -> str:
    def write(name: str, arguments: Json) -> str:
        return name + "(" + ", ".join(f"{key}={python(v)}" for key, v in arguments.items()) + ")"

    return text() + f"<use>[{each(calls, write, ', ')}]</use>"


def write_bare(calls: list[Call]) -> str:
    return each(calls[:1], lambda f, a: f'{{"fn": "{f}", "with": {dumps(a)}}}') or text()


def write_code(calls: list[Call]) -> str:
    return text() + each(calls, lambda *_: f"<use>{text()}</use>")


WRITERS = {
    "json": write_json,
    "list": write_list,
    "headers": write_headers,
    "dialect": write_dialect,
    "tags": write_tags,
    "guessed": write_guessed,
    "typed": write_typed,
    "lines": write_lines,
    "python": write_python,
    "bare": write_bare,
    "code": write_code,
}


def main() -> None:
    templates = json.loads((TESTDATA / "templates.json").read_text(encoding="utf-8"))
    cases: list[Json] = []
    for name, write in WRITERS.items():
        prompt = "<user>Hi</s><bot>" + ("<muse>" if name == "tags" else "")
        for _ in range(40):
            reply = write(random_calls()) + "</s>"
            message = parse_response(reply, templates[name], prefix=prompt, tools=TOOLS)
            cases.append({"template": name, "prompt": prompt, "tools": TOOLS, "reply": reply, "message": message})
    write_cases(TESTDATA / "replies.jsonl.gz", cases)


if __name__ == "__main__":
    main()
