"""Taking the definitions out of a notebook, and leaving its experiments behind."""

import ast
import re
import symtable
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from menace_bench.marking.cells import Cell, Line, parsed, text_of

EXPERIMENTS = {"compare", "train", "tune", "reproduce", "evaluate", "explain"}
EXPERIMENTS |= {"make", "make_env", "make_vec", "learn", "step", "reset", "input"}
"""A statement that comes to call any of these is an experiment."""
DEFINITIONS = (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)
PARTS = (ast.Attribute, ast.Subscript)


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
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                found |= _owner_of(node.value.func)
            elif isinstance(node, PARTS) and isinstance(node.ctx, ast.Store):
                found |= _owner_of(node)
        return found

    @cached_property
    def calls(self) -> set[str]:
        nodes = ast.walk(self.node) if self.node else ()
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        functions = {each.id for each in called if isinstance(each, ast.Name)}
        return functions | {each.attr for each in called if isinstance(each, ast.Attribute)}

    @property
    def defines(self) -> bool:
        return isinstance(self.node, DEFINITIONS)

    @property
    def imports(self) -> bool:
        return isinstance(self.node, IMPORTS)


def statements_in(cell: Cell) -> Iterator[Statement]:
    module = parsed(cell)
    if module is None:
        yield Statement(None, cell)
        return
    text = text_of(cell)
    for node in module.body:
        if isinstance(node, DEFINITIONS) and node.decorator_list:
            node.lineno = node.decorator_list[0].lineno
        source = (ast.get_source_segment(text, node) or "").split("\n")
        places = [line.place for line in cell[node.lineno - 1 :]]
        yield Statement(node, list(map(Line, places, source)))


def definitions(statements: list[Statement], agent: str) -> list[Statement]:
    """The class `agent`, with the imports, constants and functions that it comes to use."""
    experiments = _experiments(statements, agent)
    harmless = [each for each in statements if each.defines or not each.calls & experiments]
    # A call of a module's function, such as plt.plot(), alters nothing of the agent's.
    modules = {name for each in statements if each.imports for name in each.binds}
    sets = {each: each.binds | (each.alters - modules) for each in harmless}

    kept = {each for each in harmless if _is_future(each.node) or _imports_all(each.node)}
    needed = {agent}
    while more := {each for each in harmless if sets[each] & needed} - kept:
        kept |= more
        needed |= {name for each in more for name in each.uses}

    # A broken draft of something that another cell defines does no harm in a notebook either.
    missing = needed - {name for each in kept if each.node for name in each.binds}
    in_order = [each for each in statements if each in kept and (each.node or each.binds & missing)]
    return sorted(in_order, key=lambda each: not _is_future(each.node))


def changed_constants(kept: list[Statement], agent: str) -> dict[str, Line]:
    """Each name that the agent uses and that is set again below its class, with the last place."""
    used = {name for each in kept if each.defines for name in each.uses}
    known, changed = set[str](), dict[str, Line]()
    for statement in kept:
        if statement.defines and agent in statement.binds:
            changed.clear()
        elif agent in known and not statement.defines and not statement.imports:
            names = (statement.binds | statement.alters) & known & (used | {agent})
            changed |= dict.fromkeys(sorted(names), statement.lines[0])
        if not statement.imports:
            known |= statement.binds
    return changed


def _experiments(statements: list[Statement], agent: str) -> set[str]:
    """A function that calls an experiment is one, however indirectly."""
    experiments = EXPERIMENTS | {agent}
    while True:
        callers = [each for each in statements if each.defines and each.calls & experiments]
        more = {name for each in callers for name in each.binds} - experiments
        if not more:
            return experiments
        experiments |= more


def _owner_of(node: ast.AST) -> set[str]:
    """`table` in `table[key].append`."""
    if not isinstance(node, PARTS):
        return set()
    return {node.value.id} if isinstance(node.value, ast.Name) else _owner_of(node.value)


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


def _imports_all(node: ast.stmt | None) -> bool:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
