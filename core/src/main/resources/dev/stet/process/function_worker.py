"""Calls a user's function for each item that stet sends. It runs as: python -c THIS FILE NAME

It needs Python 3.8 and nothing else.
"""
from __future__ import annotations

import sys

# With -c, the job's folder comes first, where a file such as json.py would hide the module.
if sys.path and not sys.path[0]:
    del sys.path[0]

import importlib  # noqa: E402
import inspect  # noqa: E402
import json  # noqa: E402
import math  # noqa: E402
import os  # noqa: E402
import re  # noqa: E402
import traceback  # noqa: E402
import types  # noqa: E402
from pathlib import Path  # noqa: E402
from typing import Any, Callable  # noqa: E402

# An answer follows this mark, so nothing that the function prints is taken for one.
MARK = "\x1estet-answer "
TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def load(source: str, name: str) -> Callable[..., Any]:
    """Imports a file as `python FILE` would see it, but under its own name. Or imports a module."""
    found: Any
    if source.endswith(".py"):
        path = Path(source).absolute()
        sys.path.insert(0, str(path.resolve().parent))
        found = types.ModuleType(path.stem)
        found.__file__ = str(path)
        if path.stem not in sys.modules or getattr(sys.modules[path.stem], "__file__", "") == str(path):
            sys.modules[path.stem] = found
        # No bytecode is used, since Python misses an edit that keeps the size within one second.
        exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(found))
    else:
        sys.path.insert(0, os.getcwd())
        found = importlib.import_module(source)
    for part in name.split("."):
        found = getattr(found, part)
    if not callable(found):
        raise TypeError(f"{name} in {source} is not a function")
    function: Callable[..., Any] = found
    return function


def convert(name: str, text: str, parameter: inspect.Parameter | None, typed: bool) -> object:
    """Gives a text the type that the function declares, or else the one that the job file gave it."""
    kind = ""
    if parameter is not None and parameter.annotation is not parameter.empty:
        written = parameter.annotation.__name__ if isinstance(parameter.annotation, type) else str(parameter.annotation)
        kind = re.sub(r"typing\.|pathlib\.|Optional|Union|NoneType|None|\W", "", written)
    if kind not in ("str", "int", "float", "bool", "Path") and typed:
        try:
            return json.loads(text)
        except ValueError:
            return text
    if not kind and parameter is not None:
        kind = "Path" if isinstance(parameter.default, Path) else type(parameter.default).__name__
        # A default of 1 does not forbid 1.5.
        kind = "float" if kind == "int" and not re.fullmatch(r"\s*[-+]?\d+\s*", text) else kind
    readers: dict[str, Callable[[str], object]] = {
        "int": int, "float": float, "Path": Path, "bool": lambda word: TRUTHS[word.strip().lower()]}
    try:
        return readers.get(kind, str)(text)
    except (KeyError, ValueError):
        raise ValueError(f"{name} is {text!r}, and the function takes it as {kind}") from None


def call(function: Callable[..., Any], item: dict[str, Any]) -> object:
    parameters = inspect.signature(function).parameters
    kinds = [each.kind for each in parameters.values()]
    places = [name for name, each in parameters.items() if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    texts = {**item["params"], **item.get("values", {})}
    # A column such as "Sample ID" is also there as sample_id.
    named = {**{re.sub(r"\W+", "_", name).strip("_").lower(): name for name in texts}, **{name: name for name in texts}}

    source = [Path(each) for each in item["members"]] if "members" in item else item["in"] and Path(item["in"])
    paths = [source, item["out"] and Path(item["out"])]
    if inspect.Parameter.VAR_POSITIONAL not in kinds:
        room = len([name for name in places[:2] if name not in named or name in ("source", "target")])
        paths = paths[1:] if room == 1 and source is None else paths[:room]

    wanted = [name for name, each in parameters.items() if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) and name in named]
    if inspect.Parameter.VAR_KEYWORD in kinds:
        taken = {named[name] for name in wanted}
        wanted += [name for name in texts if name not in taken]
    keywords = {
        name: convert(name, texts[named[name]], parameters.get(name), named[name] in item["typed"])
        for name in wanted if name not in places[:len(paths)]}

    result = function(*paths, **keywords)
    if inspect.iscoroutine(result):
        return importlib.import_module("asyncio").run(result)
    if inspect.isgenerator(result) or inspect.isasyncgen(result):
        raise TypeError("the function yields, so calling it does no work. Have it return instead.")
    return result


def plain(value: Any) -> object:
    """Makes facts fit for JSON, which has no NaN, no dates and none of NumPy's numbers."""
    if isinstance(value, dict):
        return {str(name): plain(each) for name, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(each) for each in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if value is None or isinstance(value, (str, int)):
        return value
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def failure(error: BaseException) -> dict[str, object]:
    """Prints the traceback from the user's first frame on."""
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames, file=sys.__stderr__)
    return {"ok": False, "error": f"{type(error).__name__}: {error}".strip(": ").splitlines()[0]}


def serve(source: str, name: str) -> None:
    # A program that the function starts must not read the next items.
    requests = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    folder = os.getcwd()
    sys.argv = [source]
    function = None
    for line in requests:
        item = json.loads(line)
        answer: dict[str, object] = {"ok": True}
        try:
            if function is None:
                function = load(source, name)
                folder = os.getcwd()
            try:
                facts = call(function, item)
                answer["facts"] = plain(facts) if isinstance(facts, dict) else {}
            except SystemExit as stop:
                if stop.code:
                    raise
        except (Exception, SystemExit) as error:
            answer = failure(error)
            if function is None:
                answer["error"] = f"{source}:{name} could not be loaded: {answer['error']}"
        os.chdir(folder)
        for stream in (sys.stdout, sys.stderr):
            if stream is not None and not stream.closed:
                stream.flush()
        answers.write(f"{MARK}{json.dumps({**answer, 'id': item['id']})}\n".encode())
        answers.flush()


if __name__ == "__main__":
    serve(sys.argv[1], sys.argv[2])
