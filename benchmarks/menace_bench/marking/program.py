"""Finding the agent in a submission's files, by reading them and running none."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from menace_bench.marking.cells import Line, text_of
from menace_bench.marking.handouts import given_classes
from menace_bench.marking.notebooks import Statement, changed_constants, definitions
from menace_bench.marking.sources import Class, Source, fingerprint
from menace_bench.marking.versions import Ages, newest, restore_names
from menace_gym import InputError

STARTER_CLASS = "MyAgent"
BASELINE = re.compile("random|baseline|dummy|opponent|human", re.IGNORECASE)


@dataclass(frozen=True)
class Program:
    file: Path
    """The one to import."""
    handed_in: Path
    """The one that the agent was found in."""
    agent: str
    """The name of its class."""
    rivals: list[str]
    """Other classes that the author may as well have meant."""
    advice: list[str]
    fingerprint: str
    """The same for two submissions with the same code."""
    given: str
    """What was handed out, if the agent is just that."""
    listings: dict[str, tuple[str, list[Line]]]
    """For each Python file's name: the name that its author knows it by, and its lines."""

    def placed(self, text: str) -> str:
        """A message, with its lines named as the author sees them."""
        for match, known_as, line in reversed(self._mentions(text)):
            text = f"{text[: match.start()]}({known_as}, {line.place}){text[match.end() :]}"
        return re.sub(r"\.ipynb\.py\b", ".ipynb", text)

    def quoted(self, text: str) -> str:
        """The last line of code that a message points to."""
        mentions = self._mentions(text)
        return mentions[-1][2].text.strip()[:200] if mentions else ""

    def _mentions(self, text: str) -> list[tuple[re.Match[str], str, Line]]:
        files = "|".join(map(re.escape, self.listings))
        mentions = []
        for match in re.finditer(rf"\(({files}), line (\d+)\)", text):
            known_as, lines = self.listings[match[1]]
            mentions.append((match, known_as, lines[min(int(match[2]), len(lines)) - 1]))
        return mentions


def find_program(ages: Ages) -> Program:
    """`ages` has each of a submission's files. A notebook's definitions are written beside it."""
    paths = sorted(ages, key=lambda path: (path.suffix == ".py", -len(str(path))))
    sources = [Source(path) for path in paths if path.suffix.lower() in (".py", ".ipynb")]
    agents = _agents_in(sources)
    *rivals, agent = _likeliest(agents, ages)
    source = agent.source

    listings = {each.path.name: (each.path.name, each.lines) for each in _modules(sources)}
    restored = restore_names(ages, leave=source.path)
    listings |= {name.name: listings[c.name] for name, c in restored.items() if c.name in listings}

    file = source.path
    if file.suffix != ".py":
        file = file.with_name(f"{file.name}.py")
    advice = _passed_over(agents, agent, rivals)
    if source.has_experiments:
        statements = definitions(source.statements, agent.name)
        lines = [line for statement in statements for line in statement.lines]
        file.write_text(text_of(lines), encoding="utf-8", errors="replace")
        advice += _changes(statements, agent)
    else:
        statements, lines = source.statements, source.lines
        file.write_bytes(source.path.read_bytes())
    listings[file.name] = source.path.name, lines

    helpers = [each for each in _modules(sources) if each is not source]
    return Program(
        file=file,
        handed_in=source.path,
        agent=agent.name,
        rivals=[f"{each.name} in {each.source.path.name}" for each in rivals],
        advice=advice,
        fingerprint=_fingerprint(definitions(statements, agent.name), helpers),
        given=given_classes().get(agent.fingerprint, ""),
        listings=listings,
    )


def _modules(sources: list[Source]) -> list[Source]:
    return [each for each in sources if each.path.suffix == ".py"]


def _agents_in(sources: list[Source]) -> list[Class]:
    """The classes that come nearest to being agents. A damaged notebook matters only if none is."""
    classes, damaged = [], []
    for source in sources:
        try:
            classes += source.classes
        except InputError as error:
            damaged.append(error)
    methods = _methods_by_class(classes)
    agents = [each for each in classes if methods[each.name] & {"learn", "policy", "weights"}]
    if damaged and all(each.fingerprint in given_classes() for each in agents):
        raise damaged[0]
    if not agents:
        for source in sources:
            if not source.has_experiments:
                _refuse_unparsed(source.path)
        raise InputError("No agent was found: that is a class with the methods learn and policy.")
    agents = _prefer(agents, lambda each: bool(methods[each.name] & {"policy", "weights"}))
    return _prefer(agents, lambda each: bool(methods[each.name] & {"learn", "update"}))


def _methods_by_class(classes: list[Class]) -> dict[str, set[str]]:
    """The names of each class's methods, with those that it inherits from the others."""
    methods = {each.name: set[str]() for each in classes}
    for _ in classes:  # Each pass hands them down a generation, so this many passes are enough.
        for each in classes:
            methods[each.name] |= each.methods
            for base in each.bases:
                methods[each.name] |= methods.get(base, set())
    return methods


def _likeliest(agents: list[Class], ages: Ages) -> list[Class]:
    """Those that are the likeliest to be meant, the very likeliest last."""
    bases = {base for each in agents for base in each.bases - {each.name}}
    agents = _prefer(agents, lambda each: not BASELINE.search(each.name))
    agents = _prefer(agents, lambda each: each.fingerprint not in given_classes())
    agents = _prefer(agents, lambda each: not each.is_unfinished)
    agents = _prefer(agents, lambda each: each.name == STARTER_CLASS)
    agents = _prefer(agents, lambda each: each.name not in bases)
    files = newest([each.source.path for each in agents], ages)
    agents = _prefer(agents, lambda each: each.source.path in files)
    agents = _prefer(agents, lambda each: not each.source.is_notebook)
    last = agents[-1]
    rivals = [each for each in agents[:-1] if _code_of(each) != _code_of(last)]
    return [*rivals, last]


def _prefer(agents: list[Class], is_likelier: Callable[[Class], bool]) -> list[Class]:
    return list(filter(is_likelier, agents)) or agents


def _code_of(agent: Class) -> str:
    return _fingerprint(definitions(agent.source.statements, agent.name), [])


def _fingerprint(statements: list[Statement], helpers: list[Source]) -> str:
    """Of some statements and the modules that they import, whatever their files are called."""
    text = "".join(text_of(each.lines) for each in statements if not each.defines)
    for helper in helpers:
        if re.search(rf"\b{re.escape(helper.path.stem.partition('-')[0])}\b", text):
            statements = [*statements, *helper.statements]
    nodes = [each.node or ast.Constant(text_of(each.lines)) for each in statements]
    return fingerprint(nodes)


def _passed_over(agents: list[Class], agent: Class, rivals: list[Class]) -> list[str]:
    """A sentence on other files that hold a different agent of the student's own."""
    others = {
        each.source.path.name
        for each in agents
        if each.source is not agent.source
        and each not in rivals
        and each.name not in agent.bases
        and each.fingerprint not in given_classes()
        and not BASELINE.search(each.name)
        and _code_of(each) != _code_of(agent)
    }
    names = ", ".join(sorted(others))
    return [f"{agent.source.path.name} was marked, and not the agent in {names}."] if others else []


def _changes(statements: list[Statement], agent: Class) -> list[str]:
    return [
        f"{name} is changed below the class ({agent.source.path.name}, {line.place}: "
        f"{line.text.strip()[:80]}), and the agent was marked with that change."
        for name, line in changed_constants(statements, agent.name).items()
    ]


def _refuse_unparsed(file: Path) -> None:
    try:
        ast.parse(file.read_bytes(), file.name)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{type(error).__name__}: {error}.") from error
