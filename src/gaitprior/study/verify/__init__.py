"""The checks of the published results. See docs/workflow.md."""

from typing import Literal, NamedTuple

Label = Literal[
    "solved again",
    "recomputed",
    "needs a download",
    "not archived",
    "of this code",
    "older than its code",
    "not published",
]


class Check(NamedTuple):
    subject: str
    label: Label
    agrees: bool | None  # None if it could not be checked
    detail: str
