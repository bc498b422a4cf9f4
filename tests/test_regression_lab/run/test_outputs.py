"""The size limits of a cell's outputs."""

from regression_lab import limits
from regression_lab.run.outputs import (
    MARKUP_OVERHEAD_BYTES,
    OMISSION_NOTICE,
    TRUNCATION_NOTICE,
    CellOutput,
    OutputBuffer,
    OutputKind,
)


def test_consecutive_writes_are_merged():
    buffer = OutputBuffer(max_bytes=1000)
    print("a", "b", file=buffer)
    assert buffer.outputs == (CellOutput(OutputKind.TEXT, "a b\n"),)
    assert buffer.remaining_bytes == 1000 - len("a b\n") - MARKUP_OVERHEAD_BYTES


def test_text_is_truncated_but_a_later_error_is_kept():
    buffer = OutputBuffer()
    buffer.write("a" * (limits.MAX_CELL_CHARACTERS + 1))
    buffer.write("b")
    buffer.add_output(OutputKind.ERROR, "ValueError")
    assert buffer.outputs == (
        CellOutput(OutputKind.TEXT, "a" * limits.MAX_CELL_CHARACTERS + TRUNCATION_NOTICE),
        CellOutput(OutputKind.ERROR, "ValueError"),
    )


def test_images_beyond_the_limit_are_discarded():
    buffer = OutputBuffer(max_figures=2)
    for content in "abc":
        buffer.add_mime_bundle({"image/png": content, "text/plain": "<Figure>"})
    assert buffer.outputs == (CellOutput(OutputKind.PNG, "a"), CellOutput(OutputKind.PNG, "b"))


def test_outputs_beyond_the_size_limit_are_replaced_by_one_notice():
    image = CellOutput(OutputKind.PNG, "a" * 500)
    buffer = OutputBuffer(max_bytes=1000)
    buffer.add_outputs([image] * 3)
    assert buffer.outputs == (image, OMISSION_NOTICE)
