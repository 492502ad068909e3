"""YAML as people type it, with the line of each key kept for messages."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from gaitprior.base.errors import InputError

MAX_VALUES = 100_000  # with aliases expanded: a few lines of them can stand for billions

# Not the colon of a URL or of a Windows drive
_ENTRY = re.compile(r"([^\W\d][\w.-]*(?: [\w.-]+){0,3})(?:\s*(?::(?![/\\])|=|;)| *\t)(.*)")
_EXPECTED = "expected 'key: value'; a title or comment starts with #"

Place = tuple[str, ...]


class Document(dict[str, Any]):
    """The content of a YAML file, which knows on which line each key and list item stands."""

    def __init__(self, content: dict[str, Any], lines: dict[Place, int]) -> None:
        super().__init__(content)
        self._lines = lines

    def __or__(self, changes: dict[str, Any]) -> "Document":  # type: ignore[override]
        changed = set(map(plain_key, changes))
        kept = {place: line for place, line in self._lines.items() if place[0] not in changed}
        return Document(dict(self) | changes, kept)

    def line_of(self, keys: Iterable[object]) -> int | None:
        """The line of the innermost of these nested keys that the file has."""
        place: Place = ()
        for key in map(plain_key, keys):
            if (*place, key) in self._lines:
                place = (*place, key)
            elif not place:
                break
        return self._lines.get(place)


def plain_key(key: object) -> str:
    """`Energy model` and `energy-model` both mean `energy_model`."""
    return re.sub(r"[\s-]+", "_", str(key).strip().lower())


def parse_yaml(text: str, *, source: Path) -> Document:
    """Parse a mapping, or raise one error that names `source` and the line."""
    try:
        text = _tidy(text)
        loader = _Loader(text)
        root = loader.get_single_node()
        if root is None or root.tag.endswith(":null"):
            return Document({}, {})
        if not isinstance(root, yaml.MappingNode):
            raise _problem(root, _EXPECTED)
        lines = _key_lines(loader, root)
        return Document(loader.construct_document(root), lines)
    except yaml.MarkedYAMLError as error:
        line, cause = _explain(error, text.split("\n"))
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        cause = f"the character {chr(error.character)!r} is not allowed; is this a text file?"
    except RecursionError:
        line, cause = loader.line + 1, "nested too deeply"
    except (ValueError, OverflowError):  # PyYAML lets these escape for "\U99999999"
        line, cause = loader.line + 1, "a backslash in double quotes; use single quotes"
    raise InputError(f"{source}: line {line}: {cause}")


def _tidy(text: str) -> str:
    """Rewrite `key = value` and its like as YAML, line for line. Longer values stay as they are."""
    lines, value_indent = [], None
    for line in re.split(r"\r\n|\r|\n", text.rstrip("\x1a").replace("\xa0", " ")):
        content = line.strip()
        indent = len(line[: len(line) - len(line.lstrip())].expandtabs(4))
        continues_a_value = value_indent is not None and indent > value_indent
        if content and not content.startswith("#") and not continues_a_value:
            if entry := _ENTRY.fullmatch(content):
                content = f"{entry[1]}: {entry[2].strip()}"
            elif not content.strip(",;\t "):  # a spreadsheet's empty row
                content = ""
            value_indent = _value_indent(content, indent)
        lines.append(" " * indent + content.expandtabs(4))
    return "\n".join(lines)


def _value_indent(content: str, indent: int) -> int | None:
    """The indent beyond which the next lines go on with this line's value, if it has one."""
    if not content or re.search(r"(:|^-|^---)( +&\S+)?$", content.partition(" #")[0].rstrip()):
        return None
    starts_an_entry = ": " in content or content.startswith("- ")
    return indent if starts_an_entry else indent - 1


def _explain(error: yaml.MarkedYAMLError, lines: list[str]) -> tuple[int, str]:
    """PyYAML often notices a fault some lines below it, and speaks of its own grammar."""
    problem = str(error.problem)
    at = error.problem_mark.line if error.problem_mark else 0
    opened = error.context_mark.line if error.context_mark else at
    if problem.startswith("could not find expected ':'"):
        return opened + 1, _EXPECTED
    if problem.startswith(("mapping values are not", "expected '<document start>'")):
        above = [i for i in range(at) if lines[i].strip()[:1] not in ("", "#")]
        is_bare = [":" not in lines[i] and lines[i].strip() != "---" for i in above]
        if any(is_bare[-1:]):
            while len(above) > 1 and is_bare[len(above) - 2]:
                above.pop()
            return above[-1] + 1, _EXPECTED
        return at + 1, "indented too far, or a second ':' in one line"
    if problem.startswith("expected <block end>, but found '<block"):
        return at + 1, "not indented like the other keys of its section"
    if re.search("quoted scalar|flow", error.context or "") and opened != at:
        return opened + 1, "a bracket or quote that opens here is not closed"
    if "escape" in problem:
        return at + 1, "a backslash in double quotes; use single quotes"
    context = error.context if problem.startswith("but") else None
    return at + 1, " ".join(filter(None, (context, problem)))


def _problem(node: yaml.Node, cause: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=cause, problem_mark=node.start_mark)


def _key_lines(loader: yaml.SafeLoader, root: yaml.Node) -> dict[Place, int]:
    lines: dict[Place, int] = {}
    pending: list[tuple[Place, yaml.Node]] = [((), root)]
    for place, node in pending:
        if len(pending) > MAX_VALUES or len(place) > 50:
            raise _problem(node, f"nested too deeply, or over the limit of {MAX_VALUES:,} values")
        if isinstance(node, yaml.SequenceNode):
            children = [(str(i), item, item) for i, item in enumerate(node.value)]
        elif isinstance(node, yaml.MappingNode):
            children = [(_key_text(loader, key), key, value) for key, value in node.value]
        else:
            continue
        seen = set()
        for name, start, value in children:
            if name in seen:  # PyYAML would silently keep the last
                raise _problem(start, f"the key {name!r} is given twice")
            seen.add(name)
            lines[*place, plain_key(name)] = start.start_mark.line + 1
            pending.append(((*place, plain_key(name)), value))
    return lines


def _key_text(loader: yaml.SafeLoader, key: yaml.Node) -> str:
    if not isinstance(key, yaml.ScalarNode):
        raise _problem(key, _EXPECTED)
    # As the content will have it: `null` becomes None, and `yes` True
    return str(key.value if key.tag.endswith(":merge") else loader.construct_object(key))


class _Loader(yaml.SafeLoader):
    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        is_number = isinstance(node, yaml.ScalarNode) and node.tag.endswith((":int", ":float"))
        # YAML 1.1 reads 025 as octal, and 1:30 in base sixty
        if is_number and ":" in node.value:
            return str(node.value)
        try:
            if is_number and re.fullmatch(r"[-+]?0\d+", node.value):
                return int(node.value)
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError):
            kind = node.tag.rpartition(":")[2]
            raise _problem(node, f"{node.value!r:.60} is not a valid {kind}") from None
