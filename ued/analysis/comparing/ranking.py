"""One teacher's place among a benchmark's baselines, as text, LaTeX and a figure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ued.analysis.comparing import latex
from ued.analysis.comparing.comparison import Comparison
from ued.analysis.comparing.panels import score_panel
from ued.analysis.comparing.paper import COLUMN_WIDTH, PaperFigure, arrange
from ued.analysis.comparing.rows import Estimate, Row
from ued.analysis.figures import colour
from ued.benchmarks.statistics import difference_interval, improvement_interval, probability_of_improvement
from ued.io.notebooks import html_table
from ued.io.text import aligned

SIGNATURE = "Brackets are 95% intervals over"
_GREY = "#777777"


@dataclass(frozen=True)
class Place:
    rank: int  # by the mean. Equal means share one
    row: Row
    lead: Estimate | None  # the teacher's mean less this one; None for the teacher itself
    chance: Estimate | None  # that a run of the teacher beats one of this, on a random task

    @property
    def estimates(self) -> tuple[Estimate | None, ...]:
        return self.row.mean, self.row.interquartile_mean, self.lead, self.chance


def _place_of(row: Row, own: Row, everyone: Sequence[Row]) -> Place:
    rank = 1 + sum(other.mean.value > row.mean.value + 1e-9 for other in everyone)
    if row is own:
        return Place(rank, row, None, None)
    both = own.scores, row.scores
    lead = Estimate(own.mean.value - row.mean.value, difference_interval(*both), row.mean.is_share, is_difference=True)
    return Place(rank, row, lead, Estimate(float(probability_of_improvement(*both)), improvement_interval(*both)))


@dataclass(frozen=True)
class Ranking:
    title: str
    teacher: str  # one of the comparison's methods
    comparison: Comparison

    @cached_property
    def places(self) -> dict[str, list[Place]]:
        """On each suite, best first."""
        places = {}
        for suite, rows in self.comparison.rows_by_suite().items():
            own = next(row for row in rows if row.method == self.teacher)
            places[suite] = sorted((_place_of(row, own, rows) for row in rows), key=lambda place: place.rank)
        return places

    def _caption(self) -> str:
        seeds = len(self.comparison.methods[self.teacher])
        return f"The benchmark {self.title}. {SIGNATURE} {seeds} training seeds."

    def _tables(self) -> Iterator[tuple[str, list[str], list[list[str]]]]:
        for places in self.places.values():
            rows = [
                [
                    str(place.rank),
                    place.row.method + " (yours)" * (place.lead is None),
                    *("" if estimate is None else str(estimate) for estimate in place.estimates),
                ]
                for place in places
            ]
            header = ["rank", "teacher", "mean", "interquartile mean", _lead_in("your", places), "P(yours is better)"]
            yield places[0].row.measure, header, rows

    def text(self) -> str:
        tables = (f"{measure}\n{aligned(header, rows)}" for measure, header, rows in self._tables())
        return "\n\n".join([self._caption(), *tables]) + "\n"

    def _repr_html_(self) -> str:
        caption = self._caption()
        return "".join(html_table(f"{measure}. {caption}", header, rows) for measure, header, rows in self._tables())

    def latex(self, math: bool = False) -> str:
        """Teachers are rows. With `math`, the label may hold formulas, as in $x^2$."""
        lines = []
        for places in self.places.values():
            header = ["", "teacher", "mean", "interquartile mean", _lead_in("our", places), "P(ours is better)"]
            lines += [latex.line([rf"\multicolumn{{6}}{{l}}{{{latex.escaped(places[0].row.measure)}}}"])]
            lines += [latex.line(header), latex.RULE]
            for place in places:
                name = latex.escaped(place.row.method, math)
                name = rf"\textbf{{{name}}}" if place.lead is None else name
                lines.append(latex.line([str(place.rank), name, *map(latex.cell, place.estimates)]))
            lines.append(latex.RULE)
        return f"% {self._caption()}\n{latex.tabular('rlcccc', lines)}"

    def figure(self, width: float = COLUMN_WIDTH, math: bool = False) -> PaperFigure:
        styles = {name: {"color": colour(1) if name == self.teacher else _GREY} for name in self.comparison.methods}
        panels = [score_panel([place.row for place in places], styles, math) for places in self.places.values()]
        return arrange(panels, {}, width, {}, math)


def _lead_in(whose: str, places: Sequence[Place]) -> str:
    return f"{whose} lead" + ", in points" * places[0].row.mean.is_share
