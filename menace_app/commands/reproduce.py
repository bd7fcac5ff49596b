"""`reproduce` in a terminal."""

from pathlib import Path
from typing import Any

from menace_app.terminal import progress_bar, say, show_table
from menace_bench import reproductions
from menace_bench.reproductions.claims import Section
from menace_bench.storage import folder


def main(**flags: Any) -> None:
    with progress_bar() as bar:
        row = bar.add_task("Sections", total=len(reproductions.PARTS))

        def watch(section: Section) -> None:
            bar.advance(row)
            say(f"Done: {section.title}")

        found = reproductions.reproduce(watch, keep=True, **flags)
    rows = [
        (c.claim, c.show(c.published), c.show(c.ours), c.range, c.verdict) for c in found.claims
    ]
    say()
    show_table(["Claim", "Published", "Ours", "Our range", "Verdict"], rows)
    say(f"\nReport: {(found.folder or Path()) / folder.REPORT}", "bold")
