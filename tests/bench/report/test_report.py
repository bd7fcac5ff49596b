import shutil
import subprocess
import warnings

import numpy as np
import pytest
from pypdf import PdfReader

from menace_agents import names
from menace_bench import compare
from menace_bench.report import findings, methods, times
from menace_bench.report.canvas import Canvas
from menace_bench.report.comparison import write_report
from menace_bench.report.figures import draw
from menace_bench.report.latex import ranking_tables
from menace_bench.report.sheets import ranking_sheet
from menace_bench.report.style import COLOURS, COLUMN, looks
from menace_bench.storage.record import FailureRecord

LABEL = r"井字棋 <b>$x_1$ & 5% \o"


@pytest.fixture(scope="module")
def study(invent):
    agents = {
        f"q,step={step}": {"learns_at": [9, step], "family": "q", "grid": {"step": step}}
        for step in (20, 700)
    }
    agents |= {LABEL: {"learns_at": 50}, "cheat": {"learns_at": 1, "note": "asked the solver"}}
    agents |= {"broken": {"learns_at": 1, "seeds": 1, "plays": {"g70": 1}}}
    failures = [FailureRecord("broken", "random", [0], "It <hung>.", "g70")]
    return invent(agents, sizes=(70, 5000), failures=failures)


def test_a_report_holds_every_agent_as_text_and_has_figures_for_a_paper(study, tmp_path):
    heard = []
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)  # As for a glyph that the font lacks.
        write_report(study, tmp_path / "report.html", lambda *progress: heard.append(progress))
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "井字棋 &lt;b&gt;$x_1$" in page
    assert "cheat is unranked in game 70 against random and in game 5000 against" in page
    assert "it failed in every run: It &lt;hung&gt;." in page
    assert "partial" not in page
    assert heard == [(done, 5) for done in range(6)]
    for name in ("ranking", "regret", "pairs", "size", "sensitivity"):
        (sheet,) = PdfReader(tmp_path / "figures" / f"{name}.pdf").pages
        assert sheet.mediabox.width / 72 == pytest.approx(3.3)
        assert {
            font["/Subtype"]
            for font in map(dict, (f.get_object() for f in sheet["/Resources"]["/Font"].values()))
        } == {"/Type0"}
    assert (tmp_path / "figures/ranking.tex").read_text(encoding="utf-8") == ranking_tables(study)


def test_a_figure_that_the_user_saves_is_as_quiet(study, tmp_path):
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        draw(study, "ranking").savefig(tmp_path / "mine.png", bbox_inches="tight")
    assert not heard


def test_latex_has_its_labels_escaped(study):
    escaped = r"井字棋 \textless{}b\textgreater{}\$x\_1\$ \& 5\% \textbackslash{}o & "
    assert ranking_tables(study).count("\n" + escaped) == 3


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="It needs LaTeX.")
def test_the_latex_table_compiles_with_greek_in_its_labels(invent, tmp_path):
    labels = ["[Q], ε=0.1, λ≤1", "αβγδζηθικμνξπρστυφχψω", "ΓΔΘΛΞΠΣΦΨΩ ~é_#"]
    tables = ranking_tables(invent({label: {"learns_at": 9} for label in labels}))
    paper = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}" f"\n{tables}"
    (tmp_path / "paper.tex").write_text(paper + r"\end{document}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper.tex"]
    subprocess.run(command, cwd=tmp_path, check=True)
    text = PdfReader(tmp_path / "paper.pdf").pages[0].extract_text()
    assert "ε" in text
    assert "Game 4520, against random, in the" in text


def test_the_latex_table_has_each_ratios_interval(invent):
    seeds = {"seeds": 30, "spread": 0.2}
    results = invent({"quick": seeds | {"learns_at": 100}, "slow": seeds | {"learns_at": 300}})
    pair = results.pairs.set_index("agent").loc["slow"]
    assert f"& {pair.ratio_low:.1f} to {pair.ratio_high:.1f} " in ranking_tables(results)


def test_a_long_label_leaves_a_papers_ranking_its_axes(invent):
    labels = {
        "a": {},
        "b": {},
        "ppo-compiled,view=raw,n_steps=128,gamma=0.9": {"view": "raw"},
    }
    results = invent({label: {"learns_at": 9} | more for label, more in labels.items()})
    figure = times.ranking(Canvas(results, COLUMN))
    figure.draw_without_rendering()
    assert figure.axes[0].get_position().width * figure.get_figwidth() > 1


def test_the_method_names_every_agent_and_says_how_self_play_is_seated_and_scored():
    agents = [f"q,step=0.{digit}" for digit in range(1, 9)]
    text = methods.paragraph(compare(agents=agents, opponents=["self"], games=5, seeds=1, jobs=1))
    assert all(agent in text for agent in agents)
    assert "scored in the first seat" in text
    assert "trained against “self” were scored against “careful”" in text


def test_views_and_code_are_shown_where_labels_do_not_tell_them(invent):
    def headings(**other):
        results = invent({"q": {"learns_at": 9}, "mine": {"learns_at": 9} | other})
        return {*ranking_sheet(results, results.rankings[0]).headings} & {"View", "Code"}

    assert headings() == set()
    assert headings(view="raw") == {"View"}
    assert headings(name="ppo") == {"Code"}


def test_an_agent_that_is_told_far_more_does_not_squeeze_the_others(invent):
    agents = {"q": {"learns_at": 200}, "menace": {"learns_at": 700}}
    (axes,) = draw(
        invent(agents | {"swift": {"learns_at": 3, "knowledge": "form"}}), "ranking"
    ).axes
    assert 100 < axes.get_xlim()[0] < 200
    assert "← off the scale" in [text.get_text().strip() for text in axes.texts]


def test_the_method_names_only_what_was_used(invent):
    text = methods.paragraph(invent({name: {"learns_at": 9, "seeds": 30} for name in "abc"}))
    for words in ("30 for a, b and c", "“random” plays uniformly", "Welch", "all 3 pairs"):
        assert words in text
    assert "careful" not in text
    assert "Whitney" not in text


def test_a_partial_report_says_so_and_writes_only_its_page(invent, tmp_path):
    agents = {"q": {"learns_at": 9}, "ppo": {"learns_at": 9, "seeds": 0, "plays": {"g4520": 5}}}
    write_report(invent(agents, finished=False), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "This report is partial: it has 20 of 25 runs. Still to finish: ppo." in page
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]


def test_a_report_warns_if_two_versions_wrote_its_runs(invent):
    results = invent({"q": {"learns_at": 9}}, packages={"menace-gym": "0.1.0 and 0.2.0"})
    assert "added to by menace-gym 0.1.0 and 0.2.0" in findings.warnings(results)[0]


def test_the_curves_show_the_fixed_players(invent):
    (axes,) = draw(invent({"q": {"learns_at": 9}}), "regret").axes
    assert [text.get_text() for text in axes.texts] == ["best", "perfect", "careful", "random"]
    assert [line.get_ydata()[0] for line in axes.lines[1:]] == [0, 0.1, 0.4, 1]


def test_dozens_of_agents_keep_their_names_and_colours_apart(invent):
    labels = [f"a long name that has {number} only in its very middle part" for number in range(40)]
    results = invent({label: {"learns_at": 9, "seeds": 1} for label in labels})
    (axes,) = draw(results, "ranking").axes
    ticks = axes.get_yticklabels()
    assert len({tick.get_text() for tick in ticks}) == 40
    boxes = np.array([tick.get_window_extent().intervaly for tick in ticks])
    assert (boxes[1:, 1] <= boxes[:-1, 0]).all()
    assert len({look["color"] for look in looks((label, "q") for label in labels).values()}) == 40


def test_every_built_in_agent_has_a_colour_that_only_its_twin_shares():
    algorithms = {name.removesuffix("-compiled") for name in names()}
    assert len({COLOURS[name] for name in names()}) == len(algorithms)
    assert all(COLOURS[name] == COLOURS[name.removesuffix("-compiled")] for name in names())
