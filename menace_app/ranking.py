"""A comparison's answer, as the terminal shows it."""

from pathlib import Path

from rich.cells import cell_len

from menace_app.terminal import complain, console, say, show_table
from menace_bench.analysis.rankings import Ranking
from menace_bench.report import findings, wording
from menace_bench.report.sheets import Sheet, checks_sheet, ranking_sheet
from menace_bench.results import Results
from menace_bench.storage import folder

ESSENTIAL = ("Agent", "Learning time", "95% interval", "Seeds", "Beside", "Interval")
SPARED_LAST = ("Final mean regret", "Settings", "Code", "Initial mean regret", "View")
"""A narrow terminal leaves the other columns to the report, and then these, in this order."""


def show_rankings(results: Results) -> None:
    for ranking in [*results.rankings, *results.overall_rankings]:
        _show_ranking(results, ranking)
    say()
    for sentence in findings.answer(results):
        say(sentence, "bold")
    say("Learning time is how many games of random play an agent's mistakes add up to.", "dim")


def show_ending(results: Results) -> None:
    """The checks, the warnings, and where the report is."""
    if (checks := checks_sheet(results)).groups:
        say("\nStable-Baselines3's own code, as a check of the compiled agents", "bold")
        _show_sheet(checks.without("Verdict"), keep="Ratio")
        say(findings.agreement(results))
    for warning in filter(None, [findings.unfinished(results), *findings.warnings(results)]):
        complain(f"\n{warning}")
    say(f"\nReport: {(results.folder or Path()) / folder.REPORT}", "bold")


def _show_ranking(results: Results, ranking: Ranking) -> None:
    title = wording.title(ranking, with_game=len(results.record.games) > 1)
    length = f" in a run of {wording.games(ranking.games)}" if ranking.games else ""
    games = [ranking.game] if ranking.game else results.record.games
    sampled = wording.sampling(games, results.record.settings["sample"])
    say(f"\n{title}: learning time{length}{sampled}", "bold")
    if ranking.standings and not ranking.obstacle:
        _show_sheet(ranking_sheet(results, ranking))
    lines = [findings.few_seeds(ranking)]
    if ranking not in results.headlines:
        lines.append(findings.lead(results, ranking))
    if not ranking.game:
        lines.append(findings.menace_by_game(results, ranking))
    for line in filter(None, [*lines, findings.undecided(results, ranking)]):
        say(line)


def _show_sheet(sheet: Sheet, keep: str = "") -> None:
    """With all its columns if there is room, and else as many as fit when set close."""
    if sum(width + 3 for width in _widths(sheet, compact=False)) <= console.width:
        show_table(sheet.headings, _rows(sheet, compact=False), words=2)
        return
    spare = [each for each in sheet.headings if each not in (*ESSENTIAL, *SPARED_LAST, keep)]
    for heading in (*spare, *SPARED_LAST):
        if not _fits(sheet):
            sheet = sheet.without(heading)
    widths = _widths(sheet, compact=True) if _fits(sheet) else []
    show_table(sheet.headings, _rows(sheet, compact=True), words=2, widths=widths)


def _fits(sheet: Sheet) -> bool:
    return sum(width + 1 for width in _widths(sheet, compact=True)) - 1 <= console.width


def _rows(sheet: Sheet, compact: bool) -> list[list[str]]:
    rows = []
    for group, members in sheet.groups.items():
        rows.append([f"{group}:"])
        for label, *cells in members:
            lines = [_on_one_line(cell) for cell in cells]
            if compact:
                lines = [line.replace("roughly ", "~") for line in lines]
            rows.append([f"  {label}", *lines])
    return rows


def _widths(sheet: Sheet, compact: bool) -> list[int]:
    """The room that each column needs, if only headings and the groups' titles may wrap."""
    rows = [row for row in _rows(sheet, compact) if len(row) > 1]
    return [
        max(map(cell_len, [*heading.split(), *cells]))
        for heading, *cells in zip(sheet.headings, *rows, strict=True)
    ]


def _on_one_line(cell: str) -> str:
    first, _, second = cell.partition("\n")
    return f"{first} ({second})" if second.strip("–") else first


def show_agent(label: str, results: Results) -> None:
    """One line, as soon as an agent's runs are done. `results` hold those runs alone."""
    parts, several = [], len(results.record.games) > 1
    everywhere = results.runs["game"].nunique() == len(results.record.games)
    overall = results.overall_rankings if everywhere else []
    for ranking in overall or results.rankings:
        for each in ranking.standings:
            if each.label == label and each.seeds:
                time = "unranked" if each.fault else wording.games(each.estimate.value)
                title = wording.title(ranking, with_game=False)
                place = f" in {ranking.game.title}" if ranking.game and several else ""
                parts.append(f"{time}{place} {title[0].lower()}{title[1:]}")
    say(f"{label}, learning time: {'; '.join(parts)}" if parts else f"{label} failed.")
