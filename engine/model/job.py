"""What the runner is asked to do, and what it reports. All of it can cross a process boundary."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Sampling:
    max_tokens: int = 96  # 0 pre-warms: the prompt is stored and nothing is generated
    temperature: float = 0


@dataclass(frozen=True)
class Job:
    tokens: list[int]
    read_slots: list[int] = field(default_factory=list)  # one for each leading token that is skipped
    write_start: int = 0
    write_slots: list[int] = field(default_factory=list)  # for the tokens from write_start on
    sampling: Sampling = Sampling()


@dataclass(frozen=True)
class Progress:
    done: int  # prompt tokens whose K and V are ready


@dataclass(frozen=True)
class Prefilled:
    """The first token's logits are ready, and the write slots are filled."""

    logits: np.ndarray
    seconds: float  # of work, without the pauses between reports
    copy_seconds: float  # the part of that spent gathering and storing blocks


@dataclass(frozen=True)
class Token:
    id: int
    seconds: float


Event = Progress | Prefilled | Token
