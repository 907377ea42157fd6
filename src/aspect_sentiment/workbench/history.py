"""Undo and redo. A step holds one part of the analysis as it was before a change, and after."""

import hashlib
import json
import uuid
from dataclasses import dataclass, field
from typing import Any, Literal

from ..analysis.analysis import Analysis
from .wording import Conflict

MAX_STEPS = 200


def as_stored(value: Any) -> Any:
    """The value as it comes back from a JSON file, so that it compares alike after a restart."""
    return json.loads(json.dumps(value))


@dataclass(frozen=True)
class Part:
    """What a change touches: the codebook, the set of reviews, or the check of one `review`."""

    kind: Literal["codebook", "reviews", "check"]
    review: int = 0

    def read(self, analysis: Analysis) -> Any:
        if self.kind == "check":
            return as_stored(analysis.coded(self.review).check)
        return as_stored(analysis.codebook.state() if self.kind == "codebook" else analysis.extent())

    def version(self, analysis: Analysis) -> str:
        """A check speaks of every topic, so it is meant for one version of the codebook too."""
        state = [self.read(analysis), analysis.codebook.state()]
        return hashlib.blake2b(json.dumps(state).encode(), digest_size=8).hexdigest()

    def write(self, analysis: Analysis, value: Any) -> None:
        if self.kind == "check":
            analysis.restore_check(self.review, value)
        elif self.kind == "codebook":
            analysis.codebook.restore(value)
        else:
            analysis.cut_back(value)

    def upgraded(self, analysis: Analysis, value: Any) -> Any:
        """A value that may have been noted beside a store of format 1."""
        if self.kind == "reviews":
            return {"last_version": 0} | value
        if self.kind == "check" and value and isinstance(last := value[1], int):
            asked = [row["id"] for row in analysis.codebook.state() if row["phrase"] and row["id"] <= last]
            return [value[0], sorted(asked), *value[2:]]
        return value


CODEBOOK, REVIEWS = Part("codebook"), Part("reviews")


@dataclass
class Step:
    title: str
    part: Part
    before: Any
    after: Any
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def of(cls, stored: dict[str, Any], analysis: Analysis) -> "Step":
        part = Part(**stored["part"])
        before, after = (part.upgraded(analysis, stored[name]) for name in ("before", "after"))
        return cls(stored["title"], part, before, after, stored["id"])


@dataclass
class History:
    done: list[Step] = field(default_factory=list)
    undone: list[Step] = field(default_factory=list)

    def record(self, step: Step) -> None:
        if step.before != step.after:
            self.done = [*self.done, step][-MAX_STEPS:]
            self.undone = []

    def undo(self, analysis: Analysis, step_id: str) -> Step:
        step = self._travel(analysis, self.done, step_id, backwards=True)
        # Reviews come back only from their file, and the later steps may speak of them.
        self.undone = [] if step.part == REVIEWS else [*self.undone, step]
        return step

    def redo(self, analysis: Analysis, step_id: str) -> Step:
        step = self._travel(analysis, self.undone, step_id, backwards=False)
        self.done.append(step)
        return step

    @staticmethod
    def _travel(analysis: Analysis, steps: list[Step], step_id: str, backwards: bool) -> Step:
        if not steps or steps[-1].id != step_id:
            raise Conflict("Another tab has made a change in the meantime, so nothing was done. Look again.")
        step = steps[-1]
        expected, wanted = (step.after, step.before) if backwards else (step.before, step.after)
        try:
            is_as_left = step.part.read(analysis) == expected
        except ValueError:  # the review has been removed
            is_as_left = False
        if not is_as_left:
            steps.pop()
            raise Conflict(f"This has been changed outside the workbench since, and stays as it is: {step.title}.")
        step.part.write(analysis, wanted)
        return steps.pop()
