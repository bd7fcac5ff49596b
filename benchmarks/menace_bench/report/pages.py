"""Self-contained HTML pages, from the templates beside this file."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from menace_bench.report.style import rendered
from menace_gym.files import replacing


def write_page(template: str, path: Path, figures: Mapping[str, Figure], **values: Any) -> None:
    """Write a page with its figures inside it, and the figures as files in figures/ beside it."""
    images = {}
    for name, figure in figures.items():
        files = {kind: rendered(figure, kind) for kind in ("png", "svg")}
        for kind, content in files.items():
            with replacing(path.parent / "figures" / f"{name}.{kind}") as draft:
                draft.write_bytes(content)
        images[name] = f"data:image/png;base64,{b64encode(files['png']).decode()}"
    pages = Environment(
        loader=PackageLoader("menace_bench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    text = pages.get_template(template).render(images=images, **values)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
