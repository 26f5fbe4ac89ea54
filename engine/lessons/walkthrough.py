"""One learner's way through the lessons, in a lab of its own."""

from collections.abc import Generator
from dataclasses import replace
from itertools import accumulate
from secrets import token_hex
from time import perf_counter
from typing import Literal

from .. import changing
from ..backend import Backend
from ..draft import Draft
from ..errors import Refusal
from ..lab import Arrival
from ..model.job import Sampling
from ..record import Record
from ..remote.backend import new_lab
from ..samples import HANDBOOK, QUESTIONS
from .exhibits import Exhibit
from .experiments import EXPERIMENTS
from .figures import Figures, SemanticFigures, excerpt, of_last_request
from .files import ALWAYS, Lesson, Move, Step
from .semantic import SemanticCache, StoredAnswer

Records = Generator[Record, None, None]
ANSWER_TOKENS = 32


class Walkthrough:
    """One sitting of one lesson. A step goes from `predict` through `try` to `explain`."""

    phase: Literal["predict", "try", "explain"]
    exhibit: Exhibit | None
    _start: Draft  # as the step began

    def __init__(self, backend: Backend, number: int, lesson: Lesson) -> None:
        if backend.remote and (need := lesson.needs_the_local_model_for):
            raise Refusal(
                f"Lesson {number} needs {need}, which an outside engine does not give. Run without --engine-url."
            )
        self.number, self.lesson = number, lesson
        # Its lab has no clock, so that a slow reader's entry does not expire.
        self.lab, self.semantic = new_lab(backend, clock=None), SemanticCache()
        self.choices: dict[int, int] = {}  # step -> option, counted from 1
        self._enter(0)

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def takes_one_request(self) -> bool:
        return sum(move.send or move.prewarm for move in self.step.solution) == 1

    @property
    def finished(self) -> bool:
        return self.phase == "explain" and self.index == len(self.lesson.steps) - 1

    @property
    def explanation(self) -> str:
        right = [self.lesson.steps[index].predict.answer == choice for index, choice in self.choices.items()]  # type: ignore[union-attr]
        return self.step.explain.format(**self.figures | {"score": sum(right), "asked": len(right)})

    def choose(self, option: int) -> None:
        if self.phase == "predict" and self.step.predict and 1 <= option <= len(self.step.predict.options):
            self.choices[self.index] = option
            self.phase = "try" if self.step.task else "explain"

    def advance(self) -> None:
        if self.phase == "explain" and not self.finished:
            self._enter(self.index + 1)

    def fix(self, draft: Draft, index: int) -> None:
        self.draft = draft
        for move in self.step.fixes[index : index + 1]:
            self._apply(move)

    def send(self, draft: Draft, prewarm: bool = False, waited: float = 0) -> Records:
        """The learner's own request. The step is done once its figures are as the lesson says."""
        if self.phase != "try" or self.step.experiment:
            raise Refusal("Follow the lesson's card first.")
        figures: Figures = {}
        forget, answers = self.lab.checkpoint(), self.semantic.answers.copy()
        try:
            if self.lesson.semantic_cache and not prewarm:
                figures = yield from self._send_through_semantic_cache(draft, waited)
            else:
                yield from self._run(draft, prewarm, waited)
            self._notice(figures if figures.get("reused") else of_last_request(self.lab, draft) | figures)
        finally:
            # What a wrong or stopped try had stored would turn a later step's miss into a hit.
            if self.phase == "try" and self.takes_one_request:
                forget()
                self.semantic.answers = answers

    def load_models(self) -> None:
        """Called before a request is queued, so that a download does not hold up the model's thread."""
        if self.lesson.semantic_cache and self.lab.backend.status.stage == "ready":
            from ..model.embedder import embed

            embed("")

    def solve(self, draft: Draft, waited: float = 0) -> Records:
        """Runs the step's experiment, or does its task as a learner would."""
        if self.phase != "try":
            return
        if self.step.experiment:
            yield from self._experiment(self.step.experiment, waited)
            return
        queued = perf_counter() - waited
        self.draft = draft if self._start.changing else self._start  # the program's lines have moved on since
        for move in self.step.solution:
            self._apply(move)
            for _ in range(move.send or move.prewarm):
                if self.phase == "try":
                    sent = self.draft
                    self._show(changing.renew(sent))
                    yield from self.send(sent, move.prewarm, perf_counter() - queued)

    def _experiment(self, name: str, waited: float) -> Records:
        """An experiment uses only the lesson's own text, so one run can serve all who ask at the same time."""
        runs, key, owner = self.lab.backend.shared_runs, (self.number, self.index), self.lab.owner
        if shared := runs.find(key, owner, perf_counter() - waited):
            shared.served.add(owner)
            (figures, self.exhibit), self.shared = shared.results[0], True
        else:
            figures, self.exhibit = yield from EXPERIMENTS[name][0](self.lab, self._start, **self.step.options)
            if self.step.satisfied_by(ALWAYS | figures):
                runs.keep(key, owner, (figures, self.exhibit))
        self._notice(figures)

    def _is_shipped(self, draft: Draft) -> bool:
        """Whether all its text is the lesson's own, as the step begins or as its solution leaves it."""
        versions = list(accumulate(self.step.solution, _edited, initial=self._start))
        questions = {*QUESTIONS.values(), *(version.suffix for version in versions)}
        texts = [(version.prefix, [part.text for part in version.parts]) for version in versions]
        own = (draft.prefix, [part.text for part in draft.parts]) in texts and draft.suffix in questions
        return own and draft.salt == self._start.salt and not draft.changing

    def _enter(self, index: int) -> None:
        self.index, self.attempts, self.figures, self.shared = index, 0, dict(ALWAYS), False
        self.phase = "predict" if self.step.predict else "try" if self.step.task else "explain"
        self.exhibit = None
        self.draft = Draft.model_validate({"prefix": HANDBOOK} | self.lesson.draft)
        self._apply(self.step.prepare)
        self._start = self.draft

    def _apply(self, move: Move) -> None:
        if move.fresh:
            self.lab.clear()
            self.lab, self.semantic = new_lab(self.lab.backend, clock=None), SemanticCache()
        draft = _edited(self.draft, move)
        for kind in move.vary:
            draft = (
                draft.with_(changing=draft.changing | {kind: "order"})
                if kind == "tools"
                else changing.add_line(draft, kind)
            )
        for kind in move.behind_marker:
            draft = changing.move_behind_marker(draft, kind)
        for sortable in move.sort:
            draft = changing.sort(draft, sortable)
        if move.capacity:
            self.lab.resize(self.lab.block_size, move.capacity)
        self.lab.skip(move.skip)
        self._show(draft)

    def _show(self, draft: Draft) -> None:
        """The revision tells the page that the lesson, and not the learner, changed the draft."""
        self.draft, self.revision = draft, token_hex(4)

    def _run(self, draft: Draft, prewarm: bool, waited: float) -> Records:
        prompt = self.lab.render(replace(draft.request(), prewarm=prewarm))
        yield from self.lab.run(
            prompt,
            draft.rule_set(),
            Sampling(0 if prewarm else ANSWER_TOKENS),
            Arrival(waited, shipped=self._is_shipped(draft)),
        )

    def _send_through_semantic_cache(self, draft: Draft, waited: float) -> Generator[Record, None, Figures]:
        from ..model.embedder import embed  # downloads its model on first use

        embed("")  # so that loading is not timed as a look-up
        start, threshold = perf_counter(), draft.semantic.threshold
        vector = embed(draft.suffix)
        nearest, similarity = self.semantic.nearest(vector, draft.salt, self.lab.now(), draft.semantic)
        found = SemanticFigures(False, similarity, threshold, question=draft.suffix, tenant=draft.salt)
        found = found._replace(lookup_ms=1000 * (perf_counter() - start))
        if nearest:
            found = found._replace(reused=similarity >= threshold, matched=nearest.question, owner=nearest.tenant)
        if nearest and found.reused:
            answer = nearest.answer
        else:
            yield from self._run(draft, False, waited)
            answer = self.lab.history[-1].answer
            self.semantic.answers.append(StoredAnswer(vector, draft.suffix, answer, draft.salt, self.lab.now()))
        return found._replace(answer=excerpt(answer, 16))._asdict()

    def _notice(self, figures: Figures) -> None:
        self.figures, self.attempts = ALWAYS | figures, self.attempts + 1
        if self.step.satisfied_by(self.figures):
            self.phase = "explain"


def _edited(draft: Draft, move: Move) -> Draft:
    draft = Draft.model_validate(draft.model_dump() | move.set)
    return draft.replacing(*move.replace) if move.replace else draft
