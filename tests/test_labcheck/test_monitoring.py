"""The step limit ends every endless loop in the student's code, and the monitor is released."""

import sys

import pytest

from labcheck import DiagnosisKind, build_feedback, is_monitoring
from labcheck.monitoring import TOOL_IDS
from support.answers import evaluate_body
from support.notebooks import LAB_02

# Maps the header of an endless loop to a function body that contains the loop.
ENDLESS_LOOPS = {
    "while v:": "v = list(values)\nwhile v:\n    v += v",
    "while i < len(values):": "t = i = 0\nwhile i < len(values):\n    t += values[i]\n    print(t)",
    "for v in values:": "for v in values:\n    values.append(v)",
    "while True:": (
        "for v in values:\n  while True:\n    try:\n      for w in values: v += w\n"
        "    except:\n      pass"
    ),
    "while 2: pass": "while 1:\n  try:\n    while 2: pass\n  except BaseException:\n    continue",
    "while True: pass": "while True: pass",
    "while 1: continue": "def spin():\n  while 1: continue\nspin()",
    "while values:": "n = 3\nwhile n:\n  n -= 1\nwhile values:\n  n = sum(range(20_000))",
    "while 3: pass": "def spin():\n  while 3: pass\nThreadPoolExecutor().submit(spin).result()",
}


@pytest.mark.parametrize("loop_header", ENDLESS_LOOPS)
def test_endless_loop_is_stopped_and_located(loop_header):
    verdict = evaluate_body(LAB_02, "mean", ENDLESS_LOOPS[loop_header])
    feedback = build_feedback(verdict)
    assert verdict.diagnosis.kind is DiagnosisKind.INTERRUPTED
    assert feedback.source_lines == (loop_header,)
    assert len(feedback.text) < 1000


def test_endless_comprehension_is_stopped():
    verdict = evaluate_body(LAB_02, "mean", "return [v for v in iter(int, 1) if v]")
    assert verdict.diagnosis.kind is DiagnosisKind.INTERRUPTED


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_endless_loop_in_joined_thread_is_stopped():
    body = (
        "def spin():\n  while True: pass\n"
        "thread = threading.Thread(target=spin); thread.start(); thread.join(); return 1"
    )
    assert evaluate_body(LAB_02, "mean", body).diagnosis.kind is DiagnosisKind.INTERRUPTED


def test_import_time_is_not_charged_to_answer(tmp_path, monkeypatch):
    (tmp_path / "slow_library.py").write_text(
        "import time\nend = time.process_time() + 1\nwhile time.process_time() < end: pass"
    )
    monkeypatch.syspath_prepend(tmp_path)
    body = "total = 0\nfor v in values:\n  import slow_library\n  total += v\nreturn total / len(values)"
    assert evaluate_body(LAB_02, "mean", body).is_right


@pytest.mark.parametrize("body", ["return 1", "return 1 / 0", "while True: pass", "sys.exit()"])
def test_check_releases_tool_id_and_restores_streams(body):
    original_streams = sys.stdout, sys.stderr
    evaluate_body(LAB_02, "mean", body)
    assert [sys.monitoring.get_tool(tool_id) for tool_id in TOOL_IDS] == [None, None]
    assert (sys.stdout, sys.stderr) == original_streams


def test_is_monitoring_is_true_only_during_check():
    verdict = evaluate_body(LAB_02, "mean", "import labcheck\nreturn labcheck.is_monitoring()")
    assert set(verdict.record.results) == {1.0}
    assert not is_monitoring()
