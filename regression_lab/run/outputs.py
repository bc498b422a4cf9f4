"""The outputs of a cell, as plain data that is truncated to the limits."""

import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto

from regression_lab import limits


class OutputKind(StrEnum):
    """The type of an output, which determines the meaning of `CellOutput.content`."""

    TEXT = auto()  # stdout and stderr
    DISPLAY = auto()  # the plain-text form of a displayed object
    ERROR = auto()  # the source line and the message of an exception
    PNG = auto()  # a base64-encoded image
    VERDICT = auto()  # a call of `Lab.check`; the content is the exercise's name
    PROGRESS = auto()  # a call of `Lab.progress`; the content is empty
    MISSING_PACKAGE = auto()  # the name of an imported package that is not installed


@dataclass(frozen=True)
class CellOutput:
    """One output of a cell. Submitted code controls `content`, so a renderer must escape it."""

    kind: OutputKind
    content: str


OMISSION_NOTICE = CellOutput(OutputKind.DISPLAY, "[output omitted: size limit reached]")
TRUNCATION_NOTICE = "\n[output truncated]"
MARKUP_OVERHEAD_BYTES = 100  # the estimated size of the JSON or HTML around each output
MAX_CELL_BYTES = limits.MAX_MESSAGE_BYTES - limits.MB  # a cell's outputs must fit in one reply


class OutputBuffer(io.TextIOBase):
    """Collects one cell's outputs in order, and discards output that exceeds the limits.

    The worker uses a buffer as stdout and stderr. The grader copies each reply into another
    buffer, because submitted code can bypass the worker's buffer.
    """

    encoding = "utf-8"

    def __init__(
        self, max_figures: int = limits.MAX_CELL_FIGURES, max_bytes: int = MAX_CELL_BYTES
    ) -> None:
        self.remaining_figure_count = max_figures
        self.remaining_bytes = max_bytes
        self._remaining_character_count = limits.MAX_CELL_CHARACTERS
        self._outputs: list[CellOutput] = []

    @property
    def outputs(self) -> tuple[CellOutput, ...]:
        return tuple(self._outputs)

    def write(self, text: str) -> int:
        self.add_output(OutputKind.TEXT, text)
        return len(text)

    def add_mime_bundle(self, bundle: Mapping[str, object]) -> None:
        """Add the PNG image of `bundle` if it has one, and otherwise its plain text."""
        image = bundle.get("image/png")
        if isinstance(image, str):
            self.add_output(OutputKind.PNG, image)
        else:
            self.add_output(OutputKind.DISPLAY, str(bundle.get("text/plain", "")))

    def add_outputs(self, outputs: Iterable[CellOutput]) -> None:
        for output in outputs:
            self.add_output(output.kind, output.content)

    def add_output(self, kind: OutputKind, content: str) -> None:
        """Add `content` as an output, subject to the limit for `kind` and the total size limit."""
        if kind is OutputKind.PNG:
            if self.remaining_figure_count <= 0:
                return
            self.remaining_figure_count -= 1
        elif kind in (OutputKind.TEXT, OutputKind.DISPLAY):
            if self._remaining_character_count <= 0 or not content:
                return
            content = self._truncate_text(content)
        if kind is OutputKind.TEXT:
            content = self._pop_trailing_text() + content
        self._append_output(CellOutput(kind, content))

    def _truncate_text(self, text: str) -> str:
        """Return the prefix of `text` that fits the character limit, and deduct its length."""
        prefix = text[: self._remaining_character_count]
        self._remaining_character_count -= len(prefix)
        return prefix if self._remaining_character_count else prefix + TRUNCATION_NOTICE

    def _pop_trailing_text(self) -> str:
        """Remove and return the last output if it is text, so that consecutive writes merge."""
        if not self._outputs or self._outputs[-1].kind is not OutputKind.TEXT:
            return ""
        text = self._outputs.pop().content
        self.remaining_bytes += len(text) + MARKUP_OVERHEAD_BYTES
        return text

    def _append_output(self, output: CellOutput) -> None:
        self.remaining_bytes -= len(output.content) + MARKUP_OVERHEAD_BYTES
        if self.remaining_bytes >= 0:
            self._outputs.append(output)
        elif not self._outputs or self._outputs[-1] is not OMISSION_NOTICE:
            self._outputs.append(OMISSION_NOTICE)
