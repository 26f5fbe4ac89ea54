"""Reads and checks the lesson files in assets/lessons. docs/teaching.md describes the format."""

import inspect
import re
import tomllib
from pathlib import Path
from string import Formatter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, ValidationError, ValidationInfo, field_validator, model_validator

from ..changing import Kind
from ..draft import Draft
from ..errors import Refusal
from ..paths import ASSETS
from ..samples import with_handbook
from .experiments import EXPERIMENTS
from .figures import Figures, RequestFigures, SemanticFigures

LESSONS = ASSETS / "lessons"
MAX_WORDS = 60
ALWAYS = {"score": 0, "asked": 0, **RequestFigures()._asdict(), **SemanticFigures()._asdict()}


def _short(text: str) -> str:
    if len(text.split()) > MAX_WORDS:
        raise ValueError(f"a card has at most {MAX_WORDS} words, and this has {len(text.split())}")
    return text


def _draft_fields(fields: dict[str, Any]) -> dict[str, Any]:
    filled: dict[str, Any] = with_handbook(fields)
    Draft.model_validate(filled, extra="forbid")
    return filled


Card = Annotated[str, AfterValidator(_short)]
DraftFields = Annotated[dict[str, Any], AfterValidator(_draft_fields)]


class Strict(BaseModel, extra="forbid"):
    pass


class Move(Strict):
    """Changes to the lab, made in the order of these fields."""

    label: str = ""  # for a button
    fresh: bool = False  # an empty lab
    set: DraftFields = {}
    replace: tuple[str, str] | None = None
    vary: list[Kind | Literal["tools"]] = []
    behind_marker: list[Kind] = []
    sort: list[Literal["json", "tools"]] = []
    capacity: int | None = Field(default=None, gt=0)
    skip: int = Field(default=0, ge=0)
    send: int = Field(default=0, ge=0, le=5)
    prewarm: bool = False


class Prediction(Strict):
    question: str
    options: list[str] = Field(min_length=2, max_length=4)
    answer: int  # counted from 1

    @model_validator(mode="after")
    def _fits(self) -> Self:
        _short(" ".join([self.question, *self.options]))
        if not 1 <= self.answer <= len(self.options):
            raise ValueError(f"answer must be from 1 to {len(self.options)}")
        return self


class Range(Strict):
    min: float = float("-inf")
    max: float = float("inf")


class Step(Strict):
    prepare: Move = Move()
    predict: Prediction | None = None
    task: Card = ""
    point: Literal["send", "questions", "killers", "prefix", "parts", "settings", "store", "semantic"] = "send"
    experiment: str | None = None
    options: dict[str, Any] = Field(default={}, validate_default=True)
    fixes: list[Move] = []
    until: dict[str, Range | bool | int | float | str] = {}
    solution: list[Move] = [Move(send=1)]
    explain: Card

    @field_validator("experiment")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in EXPERIMENTS:
            raise ValueError(f"choose one of {', '.join(EXPERIMENTS)}")
        return name

    @field_validator("options")
    @classmethod
    def _fit_the_experiment(cls, options: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        if name := info.data.get("experiment"):
            wanted = list(inspect.signature(EXPERIMENTS[name][0]).parameters)[2:]
            if sorted(options) != sorted(wanted):
                raise ValueError(f"{name} takes {', '.join(wanted) or 'no options'}")
        return options

    @field_validator("until", "explain")
    @classmethod
    def _known_figures(cls, value: Any, info: ValidationInfo) -> Any:
        name = info.data.get("experiment")
        known = ALWAYS | dict.fromkeys(EXPERIMENTS[name][1] if name else (), 0)
        used = (
            [field for _, field, _, _ in Formatter().parse(value) if field is not None]
            if isinstance(value, str)
            else value
        )
        if unknown := [field for field in used if field not in known]:
            raise ValueError(f"there is no figure named {unknown[0]!r}")
        if isinstance(value, str):
            value.format(**known)  # a bad format raises ValueError
        elif texts := [field for field in used if isinstance(value[field], Range) and isinstance(known[field], str)]:
            raise ValueError(f"{texts[0]} is text, and has no min or max")
        return value

    def satisfied_by(self, figures: Figures) -> bool:
        """An explanation is shown only for a run of which it is true."""
        return all(
            wanted.min <= figures[name] <= wanted.max if isinstance(wanted, Range) else figures[name] == wanted
            for name, wanted in self.until.items()
        )


class Lesson(Strict):
    title: str
    semantic_cache: bool = False
    draft: DraftFields = {}
    steps: list[Step] = Field(min_length=1)

    @property
    def needs_the_local_model_for(self) -> str:
        experiments = {step.experiment for step in self.steps}
        if experiments & {"compare_logits", "count_bytes", "compare_kv", "reuse_stale"}:
            return "the model's tensors"
        if any(step.task for step in self.steps) and self.draft.get("rules") != "self-hosted":
            return "a provider's rules"
        return "control of the store" if any(step.prepare.capacity for step in self.steps) else ""


def lesson_files() -> dict[int, Path]:
    """By the number that starts each file's name."""
    numbered = ((re.match(r"\d+", path.name), path) for path in LESSONS.glob("*.toml"))
    return dict(sorted((int(match[0]), path) for match, path in numbered if match))


def read_lesson(path: Path) -> Lesson:
    try:
        return Lesson.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except UnicodeDecodeError:
        raise Refusal(f"{path.name}: save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"{path.name}: {error}.") from None
    except ValidationError as invalid:
        first = invalid.errors()[0]
        field = ".".join(str(key + 1 if isinstance(key, int) else key) for key in first["loc"])
        raise Refusal(f"{path.name}, {field}: {first['msg'].removeprefix('Value error, ')}.") from None
