"""The ranking as LaTeX tables, for a paper."""

import unicodedata

from menace_bench.analysis.rankings import Ranking
from menace_bench.analysis.statistics import MANY_SEEDS
from menace_bench.analysis.tables import Tables
from menace_bench.report import wording
from menace_bench.report.sheets import ranking_sheet

GREEK = "αβγδζηθικμνξπρστυχψωΓΔΘΞΠΣΥΦΨΩ"
SYMBOLS = {
    "ε": "varepsilon",
    "ϵ": "epsilon",
    "φ": "varphi",
    "ϕ": "phi",
    "λ": "lambda",
    "Λ": "Lambda",
}
SYMBOLS |= {"≤": "leq", "≥": "geq", "≈": "approx", "≠": "neq", "∞": "infty", "√": "surd"}
"""pdfLaTeX has these, and the Greek letters, only as mathematics."""


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1]
    return name.lower() if letter.islower() else name.title()


ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--", "−": "$-$"}
    # After the end of a row, these would be read as its options.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
    | {letter: f"$\\{_greek(letter)}$" for letter in GREEK}
    | {symbol: f"$\\{name}$" for symbol, name in SYMBOLS.items()}
)
HEADINGS = ["Agent", "Learning time", "Seeds", "Ratio"]
PARTICULARS = {"Code": "{}", "Settings": "{}", "View": "{} view"}
PREAMBLE = r"""% Needs \usepackage{booktabs}. A label in a script other than Latin or Greek needs
% LuaLaTeX or XeLaTeX, and a font that has it."""


def escape(text: str) -> str:
    r"""
    >>> print(escape("my_agent & 5%, ε=0.1"))
    my\_agent \& 5\%, $\varepsilon$=0.1
    """
    return text.translate(ESCAPES)


def ranking_tables(results: Tables) -> str:
    rankings = [*results.overall_rankings, *results.rankings]
    tables = (_table(results, ranking) for ranking in rankings if ranking.ranked)
    return "\n\n".join([PREAMBLE, *tables]) + "\n"


def _table(results: Tables, ranking: Ranking) -> str:
    sheet = ranking_sheet(results, ranking)
    alignment = "lrrr" if "Ratio" in sheet.headings else "lrr"

    def line(cells: list[str]) -> str:
        shown = (cell.replace("roughly ", "≈ ") for cell in cells[: len(alignment)])
        return " & ".join(map(escape, shown)) + r" \\"

    def two_lines(row: list[str]) -> list[str]:
        """The second has the agent's particulars and the intervals, which keeps a table narrow."""
        cells = dict(zip(sheet.headings, row, strict=True))
        ratio, _, ratio_interval = cells.get("Ratio", "").partition("\n")
        particulars = ", ".join(
            form.format(cells[key]) for key, form in PARTICULARS.items() if key in cells
        )
        first = line([cells["Agent"], cells["Learning time"], cells["Seeds"], ratio])
        second = line([particulars, cells["95% interval"], "", ratio_interval])
        return [first, rf"\quad {second}[3pt]"]

    lines = [
        r"\begin{table*}",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{escape(_caption(results, ranking))}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line(HEADINGS),
    ]
    for title, rows in sheet.groups.items():
        heading = rf"\multicolumn{{{len(alignment)}}}{{l}}{{\emph{{{title}}}}} \\"
        lines += [r"\midrule", heading, *(each for row in rows for each in two_lines(row))]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table*}"])


def _caption(results: Tables, ranking: Ranking) -> str:
    seeds = [each.seeds for each in ranking.standings if each.seeds]
    settings, games = results.record.settings, [e.game for e in ranking.reference.entries]
    sentences = [
        f"{wording.title(ranking, with_game=True)}, {wording.seat_of_runs(results.record)}"
        f"{wording.sampling(games, settings['sample'])}: mean learning time over "
        f"{wording.span(seeds)} seeds, in games of random play, for a run of "
        f"{wording.games(ranking.games)}. Less is better. Under each is its 95% interval."
    ]
    if not ranking.game:
        sentences.append(f"The games are {'; '.join(game.title for game in games)}.")
    if len(ranking.ranked) > 1:
        sentences.append(
            f"The ratio is to {ranking.reference.label}. Its interval allows for the number of "
            "pairs, and it differs from 1 unless it is marked."
        )
    if min(seeds) < MANY_SEEDS:
        sentences.append(
            f"With fewer than {MANY_SEEDS} seeds an interval is rough (≈), and a difference means "
            "that a run of one agent is usually faster."
        )
    sentences += [f"{each.label} is unranked: it {each.note}." for each in ranking.unranked]
    return " ".join(" ".join(sentences).split())
