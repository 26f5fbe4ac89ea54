"""What the walkthrough's card can ask of the server, and how the card looks."""

from collections.abc import Callable

from ..draft import Draft
from ..errors import Refusal
from ..lessons.figures import SemanticFigures
from ..lessons.files import lesson_files, read_lesson
from ..lessons.walkthrough import Walkthrough
from ..visitors import Visitor
from .views import View


def course(visitor: Visitor) -> View:
    """Files are read afresh, so that an author sees a change without a restart."""
    titles = {}
    for number, path in lesson_files().items():
        try:
            titles[number] = read_lesson(path).title
        except Refusal:
            titles[number] = f"{path.name} (has an error)"
    return {"titles": list(titles.items())}


def open_lesson(visitor: Visitor, number: int | None, restart: bool = False) -> View:
    """With no number, resumes the current lesson, or starts the first."""
    files, current = lesson_files(), visitor.walkthrough
    number = number if number is not None else current.number if current else min(files)
    if number not in files:
        raise Refusal(f"There is no lesson {number}.")
    if restart or not current or current.number != number:
        visitor.begin(Walkthrough(visitor.lab.backend, number, read_lesson(files[number])))
    return {"number": number}


def choose(visitor: Visitor, option: int) -> View:
    _current(visitor).choose(option)
    visitor.notify()
    return {}


def advance(visitor: Visitor) -> View:
    _current(visitor).advance()
    visitor.call = None
    visitor.notify()
    return {}


def fix(visitor: Visitor, draft: Draft, index: int) -> View:
    _current(visitor).fix(draft, index)
    visitor.notify()
    return {}


def solve(visitor: Visitor, draft: Draft) -> View:
    walkthrough = _current(visitor)
    walkthrough.load_models()
    if not visitor.busy:
        visitor.page_call = visitor.submit(lambda waited: walkthrough.solve(draft, waited))
    return {}


def exhibit(visitor: Visitor) -> View:
    return _current(visitor).exhibit or {}


def card(visitor: Visitor) -> View | None:
    if not (walkthrough := visitor.walkthrough):
        return None
    step, phase = walkthrough.step, walkthrough.phase
    if walkthrough.finished:
        visitor.finished_lessons.add(walkthrough.number)
    view: View = {
        "number": walkthrough.number,
        "step": walkthrough.index + 1,
        "steps": len(walkthrough.lesson.steps),
        "phase": phase,
        "finished": walkthrough.finished,
        "done": sorted(visitor.finished_lessons),
        "revision": walkthrough.revision,
        "draft": walkthrough.draft.model_dump(),
        "hasExhibit": walkthrough.exhibit is not None,
        "shared": walkthrough.shared,
        "undoes": walkthrough.takes_one_request and not step.experiment,
        "attempts": walkthrough.attempts,
        "semantic": walkthrough.lesson.semantic_cache and {k: walkthrough.figures[k] for k in SemanticFigures._fields},
    }
    if phase == "predict" and step.predict:
        return view | {"text": step.predict.question, "options": step.predict.options}
    if phase == "try":
        fixes = [move.label for move in step.fixes]
        return view | {"text": step.task, "point": step.point, "experiment": bool(step.experiment), "fixes": fixes}
    if step.predict:
        view["right"] = walkthrough.choices[walkthrough.index] == step.predict.answer
        view["answer"] = step.predict.options[step.predict.answer - 1]
    return view | {"text": walkthrough.explanation}


def _current(visitor: Visitor) -> Walkthrough:
    if not visitor.walkthrough:
        raise Refusal("No lesson is open. Reload the page.")
    return visitor.walkthrough


ACTIONS: list[Callable[..., View]] = [course, open_lesson, choose, advance, fix, solve, exhibit]
