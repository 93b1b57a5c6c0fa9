"""Reads what a module's plugin classes say of themselves. aalab checks it as it does a library's."""

from __future__ import annotations

import math
from types import ModuleType
from typing import Any

import aalab

# Each base class with its interface in aalab.h, and the method that a plugin must define.
KINDS: list[tuple[type[aalab.Plugin], str, str]] = [
    (aalab.Sampler, "sampler/1", "sample"),
    (aalab.RegionSampler, "region-sampler/1", "sample"),
    (aalab.Filter, "filter/1", "lookup"),
    (aalab.Kernel, "kernel/1", "evaluate"),
    (aalab.Post, "post/1", "apply"),
    (aalab.Temporal, "temporal/1", "resolve"),
]


class MisuseError(Exception):
    """A plugin broke a rule of the `aalab` module, outside any line of its own."""


def plugin_classes(module: ModuleType) -> list[type[aalab.Plugin]]:
    """Those that the module itself defines and gives an id."""
    own = {
        value: None
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, aalab.Plugin)
        and value.__module__ == module.__name__
    }
    if not own:
        bases = ", ".join(f"aalab.{base.__name__}" for base, _, _ in KINDS)
        raise MisuseError(f"it has no class that is derived from one of {bases}")
    named = [plugin for plugin in own if "id" in vars(plugin)]
    if not named:
        raise MisuseError(f'the class {[*own][-1].__name__} needs an id, as in `id = "mine"`')
    return named


def parameters(plugin: type) -> dict[str, aalab.Parameter[Any]]:
    """By the names of their attributes, with those of base classes first."""
    fields = {name: it for base in reversed(plugin.__mro__) for name, it in vars(base).items()}
    return {name: it for name, it in fields.items() if isinstance(it, aalab.Parameter)}


def names(value: Any) -> str:
    """A list of names as aalab.h has it. A lone name may come without its list."""
    return value if isinstance(value, str) else ",".join(value)


def describe(plugin: type[aalab.Plugin]) -> dict[str, Any]:
    kinds = [kind for kind in KINDS if issubclass(plugin, kind[0])]
    if len(kinds) != 1:
        raise MisuseError(f"the class {plugin.__name__} must be of exactly one kind of plugin")
    base, interface, method = kinds[0]
    if getattr(plugin, method) is getattr(base, method):
        raise MisuseError(f"the class {plugin.__name__} lacks the method `{method}`")
    taken = {
        *aalab.Plugin.__annotations__,
        *filter(lambda it: callable(getattr(base, it)), vars(base)),
    }
    if issubclass(plugin, aalab.AnySampler):
        taken.update(aalab.AnySampler.__annotations__)
    for name in taken & parameters(plugin).keys():
        raise MisuseError(f"`{name}` has a meaning of its own, so name the parameter otherwise")
    texts = {it: getattr(plugin, it) for it in ("id", "summary", "technique", "source", "weakness")}
    for name, text in texts.items():
        if not isinstance(text, str):
            raise MisuseError(f"`{name}` of the class {plugin.__name__} must be a string")
    return {
        **texts,
        "summary": plugin.summary or (plugin.__doc__ or "").strip().partition("\n")[0].rstrip("."),
        "interface": interface,
        "properties": names(plugin.properties),
        "parameters": [describe_parameter(*item) for item in parameters(plugin).items()],
    }


def describe_parameter(name: str, parameter: aalab.Parameter[Any]) -> dict[str, Any]:
    """`kind` is one of AALAB_PARAMETER_*."""
    kind, numbers, text, choices = 4, [0.0, 0.0, 0.0], "", ""
    if isinstance(parameter, (aalab.Integer, aalab.Number)):
        kind = int(isinstance(parameter, aalab.Number))
        numbers = [float(it) for it in (parameter.default, parameter.minimum, parameter.maximum)]
        if not all(map(math.isfinite, numbers)):
            raise MisuseError(f"the default and the range of `{name}` must be finite")
    elif isinstance(parameter, aalab.Choice):
        kind, text, choices = 2, parameter.default, names(parameter.choices)
    elif isinstance(parameter, aalab.KernelName):
        kind, text = 3, parameter.default
    return {
        "name": name.replace("_", "-"),
        "summary": str(parameter.summary),
        "kind": kind,
        "numbers": numbers,
        "default_text": str(text),
        "choices": choices,
    }
