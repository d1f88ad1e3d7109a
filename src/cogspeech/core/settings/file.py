"""Reading cogspeech.toml, and writing its commented template."""

import json
import os
import re
import tomllib
from dataclasses import Field, fields
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from cogspeech.core.errors import InputError, suggestion
from cogspeech.core.files import read_text
from cogspeech.core.settings import Settings

KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    Path: "a path in quotes",
}


def load_settings(path: Path) -> Settings:
    """Check every value in the file, so that a mistake stops a command before any work."""
    text = read_text(path)
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        advice = "Text needs straight quotes, decimals need a point, and a Windows path needs 'single quotes'."
        if str(error).startswith(("Cannot declare", "Cannot overwrite")):
            advice = "A heading or a setting may stand only once. Join the two."
        raise InputError(path, "bad_setting", f"This is not valid TOML: {error}. {advice}") from None

    def refuse(key: str, message: str) -> InputError:
        found = re.search(rf"^[ \t]*\[?{re.escape(key)}\b", text, re.MULTILINE | re.IGNORECASE)
        return InputError(path, "bad_setting", message, text.count("\n", 0, found.start()) + 1 if found else None)

    sections = get_type_hints(Settings)
    homes = {option.name: name for name, section in sections.items() for option in fields(section)}
    values: dict[str, dict[str, Any]] = {name: {} for name in sections}
    for title, table in document.items():
        name = title.lower()
        if name not in sections or not isinstance(table, dict):
            advice = f"Put it under [{homes[name]}]." if name in homes else suggestion(name, sections)
            raise refuse(title, f"{title} is not a section. {advice}")
        options = {option.name: option for option in fields(sections[name])}
        kinds = get_type_hints(sections[name])
        for written, value in table.items():
            key = written.lower()
            if key not in options:
                advice = f"Put it under [{homes[key]}]." if key in homes else suggestion(key, options)
                raise refuse(written, f"[{name}] has no setting {written}. {advice}")
            try:
                values[name][key] = _checked(_converted(value, kinds[key], path.parent), options[key])
            except ValueError as error:
                raise refuse(written, f"{name}.{key} is {_toml(value)}, but it must be {error}.") from None
    return Settings(**{name: section(**values[name]) for name, section in sections.items()})


def _converted(value: Any, kind: Any, folder: Path) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return _converted(value, next(part for part in parts if part is not NoneType), folder)
    if origin is tuple:
        return tuple(_converted(item, parts[0], folder) for item in (value if isinstance(value, list) else [value]))
    if origin is dict:
        if not isinstance(value, dict):
            raise ValueError('a table, such as { name = "value" }')
        return {key: _converted(item, parts[1], folder) for key, item in value.items()}
    if kind is Path and isinstance(value, str):
        return folder / os.path.expanduser(value)
    if type(value) is kind or (type(value) is int and kind in (float, str)):
        return kind(value)
    raise ValueError(KINDS[kind])


def _checked(value: Any, option: Field[Any]) -> Any:
    choices, between = option.metadata["choices"], option.metadata["between"]
    if choices and isinstance(value, str):
        value = value.lower()
        if value not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
    if between and not between[0] <= value <= between[1]:
        raise ValueError(f"between {between[0]} and {between[1]}")
    return value


def settings_template() -> str:
    """A cogspeech.toml that explains every setting and changes none."""
    lines = ["# Settings of this cogspeech workspace. To change one, remove the # before its name."]
    defaults = Settings()
    for name, section in get_type_hints(Settings).items():
        lines += ["", "", f"# {section.__doc__}", f"[{name}]"]
        for option in fields(section):
            default, example = getattr(getattr(defaults, name), option.name), option.metadata["example"]
            remarks = [option.metadata["doc"]]
            if option.metadata["choices"]:
                remarks.append(f"One of: {', '.join(option.metadata['choices'])}.")
            if example is not None:
                remarks.append("For example:")
            shown = _toml(default if example is None else example)
            lines += ["", f"# {' '.join(remarks)}", f"# {option.name} = {shown}"]
    return "\n".join(lines) + "\n"


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, default=str, ensure_ascii=False)
