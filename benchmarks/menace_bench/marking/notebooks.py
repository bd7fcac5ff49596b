"""Taking the definitions out of a notebook, and leaving its experiments behind."""

import ast
import json
import re
import symtable
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from menace_gym import InputError

EXPERIMENTS = {"compare", "train", "tune", "reproduce", "evaluate", "make", "make_env", "make_vec"}
EXPERIMENTS |= {"learn", "step", "reset", "input"}
"""A statement that comes to call any of these is an experiment."""
DEFINITIONS = (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)


class Line(NamedTuple):
    place: str
    """Where its author sees it, such as "cell 3, line 5"."""
    text: str


@dataclass(frozen=True, eq=False)
class Statement:
    """One at the top level of a cell. If the cell does not parse, it is all one, with no `node`."""

    node: ast.stmt | None
    lines: list[Line]

    @cached_property
    def symbols(self) -> symtable.SymbolTable:
        with suppress(SyntaxError):
            return symtable.symtable(text_of(self.lines), "cell", "exec")
        return symtable.symtable("", "cell", "exec")

    @cached_property
    def binds(self) -> set[str]:
        if self.node is None:
            return set(re.findall(r"^(?:class|def) +(\w+)", text_of(self.lines), re.MULTILINE))
        symbols = self.symbols.get_symbols()
        return {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}

    @cached_property
    def uses(self) -> set[str]:
        return set(_globals_in(self.symbols))

    @cached_property
    def alters(self) -> set[str]:
        """`table` in `table[key] = value` or `table.append(value)`."""
        found = set()
        for node in ast.walk(self.node) if self.node and not self.defines else ():
            calls = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
            if calls or isinstance(getattr(node, "ctx", None), ast.Store):
                target = node.value.func if calls else node  # type: ignore[attr-defined]
                while isinstance(target, ast.Attribute | ast.Subscript):
                    target = target.value
                    found |= {target.id} if isinstance(target, ast.Name) else set()
        return found

    @cached_property
    def calls(self) -> set[str]:
        nodes = ast.walk(self.node) if self.node else ()
        called = (node.func for node in nodes if isinstance(node, ast.Call))
        return {getattr(each, "id", None) or getattr(each, "attr", "") for each in called}

    @property
    def defines(self) -> bool:
        return isinstance(self.node, DEFINITIONS)


def text_of(lines: Collection[Line]) -> str:
    return "".join(f"{line.text}\n" for line in lines)


def statements_in(name: str, notebook: bytes) -> list[Statement]:
    try:
        cells = [(c["cell_type"], "".join(c["source"])) for c in json.loads(notebook)["cells"]]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{name} is damaged, or is no Jupyter notebook.") from error
    code = ((number, text) for number, (kind, text) in enumerate(cells, 1) if kind == "code")
    return [statement for cell in code for statement in _in_cell(*cell)]


def definitions(statements: list[Statement], agent: str) -> list[Line]:
    """The class `agent`, with the imports, constants and functions that it comes to use."""
    experiments = EXPERIMENTS | {agent}
    for _ in statements:  # A function that calls an experiment is one, however indirectly.
        experiments |= {
            n for s in statements if s.defines and s.calls & experiments for n in s.binds
        }
    # A call of a module's function, such as plt.plot(), alters nothing of the agent's.
    modules = {name for s in statements if isinstance(s.node, IMPORTS) for name in s.binds}
    harmless = [s for s in statements if s.defines or not s.calls & experiments]
    kept = {s for s in harmless if _affects_all(s.node)}
    needed = {agent}
    while more := {s for s in harmless if (s.binds | s.alters - modules) & needed} - kept:
        kept |= more
        needed |= {name for statement in more for name in statement.uses}
    # A broken draft of something that another cell defines does no harm in a notebook either.
    whole = {name for s in kept if s.node for name in s.binds}
    kept = {s for s in kept if s.node or s.binds & needed - whole}
    ordered = sorted((s for s in statements if s in kept), key=lambda s: not _is_future(s.node))
    return [line for statement in ordered for line in statement.lines]


def _in_cell(number: int, text: str) -> Iterator[Statement]:
    if re.match(r"\s*%%(?!time|writefile|capture)", text):  # It is in another language.
        return
    try:
        body = ast.parse(text).body
    except (SyntaxError, ValueError):
        text = re.sub(r"^([ \t]*)(?:%%?\w|!(?!=)).*", r"\1pass", text, flags=re.MULTILINE)
        try:
            body = ast.parse(text).body
        except (SyntaxError, ValueError):
            yield Statement(None, _numbered(number, 1, text))
            return
    for node in body:
        decorators = getattr(node, "decorator_list", [])
        node.lineno = decorators[0].lineno if decorators else node.lineno
        source = ast.get_source_segment(text, node) or ""
        yield Statement(node, _numbered(number, node.lineno, source))


def _numbered(cell: int, first: int, text: str) -> list[Line]:
    lines = enumerate(re.split(r"\r\n?|\n", text), first)
    return [Line(f"cell {cell}, line {number}", line) for number, line in lines]


def _globals_in(table: symtable.SymbolTable) -> Iterator[str]:
    # In a class, a name that is bound may still be read from outside first: `rate = rate`.
    local = table.get_type() == "function"
    for symbol in table.get_symbols():
        if symbol.is_referenced() and (symbol.is_global() or not local):
            yield symbol.get_name()
    for child in table.get_children():
        yield from _globals_in(child)


def _is_future(node: ast.stmt | None) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def _affects_all(node: ast.stmt | None) -> bool:
    return _is_future(node) or (isinstance(node, ast.ImportFrom) and node.names[0].name == "*")
