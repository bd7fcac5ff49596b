"""The priority board as a picture."""

from menace_gym.arrays import Figure, Floats, Ints
from menace_gym.pictures import new_figure


def draw_priorities(sums: Floats, ranks: Ints) -> Figure:
    figure = new_figure(figsize=(5, 4.2), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(sums.reshape(4, 4), cmap="cividis"), label="Sum before the sigmoid")
    for square, rank in enumerate(ranks):
        ink = "black" if sums[square] > (sums.min() + sums.max()) / 2 else "white"
        axes.text(square % 4, square // 4, str(rank), color=ink, size=16, ha="center", va="center")
    axes.set(title="Priority board: 1 is its first choice", xticks=[], yticks=[])
    return figure
