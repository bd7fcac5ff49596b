"""The published machines, rebuilt: what was claimed for each, and what we get."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

import pandas as pd

from menace_agents.core.settings import configure, option
from menace_bench.config.study import MAX_SEED
from menace_bench.report.pages import save_figure, write_page
from menace_bench.report.style import styled
from menace_bench.reproductions import counts, kissel, michie, network, variants
from menace_bench.reproductions.claims import COLUMNS, RULE, Claim, Section
from menace_bench.running.workers import Workers
from menace_bench.storage import folder
from menace_bench.storage.csv_files import write_table

Part = Callable[[range], Section]
PARTS: dict[Part, int] = {
    counts.section: 1,
    michie.classroom: 1,
    michie.tournament: 2,
    michie.resigning: 1,
    variants.family: 20,
    variants.symmetry: 20,
    michie.crossed: 5,
    network.section: 50,
    kissel.section: 5,
}
"""Each section, and the number by which the seeds are divided for it, since its runs are slower."""
MIN_SEEDS = 2
CLAIMS = "claims.csv"


@dataclass(frozen=True)
class Settings:
    seeds: int = option(1000, "Runs of MENACE; slower parts take fewer.", ge=MIN_SEEDS, le=20_000)
    seed: int = option(0, "The first seed.", ge=0, le=MAX_SEED)
    jobs: int | None = option(None, "Worker processes: all cores.", ge=1, le=512)
    out: Path | None = option(None, "The folder for the report.")


@dataclass(frozen=True)
class Reproduction:
    sections: list[Section]
    folder: Path | None

    @property
    def claims(self) -> list[Claim]:
        return [claim for section in self.sections for claim in section.claims]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(map(attrgetter(*COLUMNS), self.claims), columns=COLUMNS)


def reproduce(
    watch: Callable[[Section], None] = lambda _: None, keep: bool = False, **given: Any
) -> Reproduction:
    """Compute every figure. They are written to `out`, or with `keep` to a new folder."""
    settings = configure(Settings, given, "setting")
    out = settings.out.expanduser() if settings.out else None
    if keep and not out:
        out = folder.fresh_folder("reproduce")
    with ExitStack() as stack:
        if out:
            folder.refuse_taken(out, (CLAIMS, folder.RECORD, *folder.OURS))
            stack.enter_context(folder.locked(out))
        # The sections with the slowest runs start first, so that the workers end together.
        parts = sorted(PARTS, key=PARTS.__getitem__, reverse=True)
        jobs = ((part, settings) for part in parts)
        done = {}
        workers = stack.enter_context(closing(Workers(settings.jobs, timeout=None)))
        for part, section in workers.each(lambda worker, job: worker.call(_work, job), jobs):
            done[part] = section
            watch(section)
        found = Reproduction([done[part] for part in PARTS], out)
        if out:
            _write(found, settings, out)
    return found


def _work(job: tuple[Part, Settings]) -> tuple[Part, Section]:
    part, settings = job
    count = max(settings.seeds // PARTS[part], MIN_SEEDS)
    with styled():
        return part, part(range(settings.seed, settings.seed + count))


def _write(found: Reproduction, settings: Settings, out: Path) -> None:
    page, pictures = out / folder.REPORT, {}
    for section in found.sections:
        for name, figure in section.figures.items():
            pictures[name] = save_figure(figure, page, name, "svg")
            save_figure(figure, page, name, "png")
    command = f"menace-gym reproduce --seeds {settings.seeds} --seed {settings.seed}"
    write_page("reproduce.html", page, pictures, found=found, rule=RULE, command=command)
    write_table(found.table, out / CLAIMS)
