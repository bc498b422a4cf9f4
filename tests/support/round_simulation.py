"""A seeded random walk through the grading rounds of one assignment.

Students, two markers and a colleague act on the models and on real files. `Simulation.run_rounds`
grades those files with the real pipeline, and yields what the models expect beside what it wrote.
"""

import random
import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from regression_lab.grading import GradingOptions, create_plan, execute_plan
from regression_lab.marking import holds
from regression_lab.marking.workbook_schema import WorkbookConflictError
from support import marking_model
from support.files import read_csv_rows, write_files
from support.marking_model import (
    BLANK_ANSWERS,
    MAX_CODE_SCORE,
    MAX_TOTAL,
    Cell,
    CellKind,
    Content,
    File,
    FileKind,
    WorkbookCopy,
)
from support.platform_models import Account
from support.round_files import ModelWorkbook, encode_content, find_account

ACCOUNTS = [
    Account(4101, "Ana", "Li"),
    Account(4102, "Ben", "Okafor"),
    Account(4103, "Dev", "Park"),
    Account(4104, "Elif", "Rossi"),
    Account(4105, "Femi", "Singh"),
    Account(4106, "Grace", "Cole"),
]
NAMESAKE = Account(4106, "Ana", "Li")
# With so few answers, students share them and return to earlier ones.
ANSWERS = ["The slope is 1.17.", "No idea.", "About 428 cm."]
MARKS = [0, 0.5, 1, 1.5, 2]
ADJUSTMENT_POINTS = [-2, -1, -0.5, 1]
MANUAL_TOTALS = [4, 8.5, 11]
MAX_SETTLING_ROUNDS = 8


@dataclass
class Marker:
    """A marker's copy of a workbook, in the model and on disk."""

    workbook: ModelWorkbook
    copy: WorkbookCopy


@dataclass
class StudentHistory:
    """What earlier rounds decided for one student. The properties' oracle depends on it."""

    final_total: float | None = None
    final_file: File | None = None
    edited_cells: set = field(default_factory=set)  # since `final_total`
    written_grade: float | None = None  # in the latest gradebook that has a row for the student
    is_imported: bool = False  # whether the instructor imported `written_grade`
    is_code_score: bool = False  # whether a round without workbooks wrote `written_grade`


@dataclass(frozen=True, kw_only=True)
class Round:
    """One run of the grader, before its gradebook is imported."""

    output_directory: Path
    workbook: ModelWorkbook
    totals: dict  # the final totals in totals.csv, by account
    import_rows: dict  # {account: (grade cell, other cell)}
    has_workbooks: bool
    is_repeat: bool
    is_export_new: bool  # whether the export was downloaded after the previous round
    is_resent: bool
    replaced_accounts: tuple

    def get_counted_file(self, account):
        counted_files = [
            file
            for file, row in self.workbook.file_rows.items()
            if row["status"].value == "counts"
            if str(account.platform_id) in row["given to"].value
        ]
        assert len(counted_files) <= 1
        return counted_files[0] if counted_files else None


class Simulation:
    """One assignment on one platform, whose files are in `directory`."""

    def __init__(self, platform_type, seed, directory):
        self.rng = random.Random(f"{platform_type.__name__} {seed}")
        self.directory = directory
        has_namesake = platform_type.has_account_ids_in_export
        self.accounts = [*ACCOUNTS[:-1], NAMESAKE] if has_namesake else ACCOUNTS
        self.platform = platform_type(self.accounts, max_points=self.rng.choice([MAX_TOTAL, 100]))
        self.events = []  # the sequence, for a failure's message
        self.state_counts = Counter()  # how often each situation of interest occurred

        self.values = {}  # the merged edits of all returned workbooks
        self.reviewed_contents = defaultdict(set)
        self.histories = {account: StudentHistory() for account in self.accounts}
        self.exported_cells = {}

        self._serial_numbers = count(1)
        self._emailed_files = []
        self._submitted_contents = defaultdict(list)
        self._files_by_row_key = {}
        self._main_marker = self._second_marker = None
        self._merged_workbook_paths = []
        self._report = self._last_round = None
        self._is_export_new = False

    # The sequence

    def run_rounds(self, round_count):
        """Yield `round_count` random rounds, and then those that settle every held grade."""
        for account in self.rng.sample(self.accounts, 5):
            self._upload(account)
        self._export_gradebook()
        for round_index in range(round_count):
            if round_index == 1:  # so that each platform's export has a manually set cell
                self._set_grade_manually()
                self._export_gradebook()
            self._act_randomly()
            yield from self._run_round(
                returns_second_copy=self.rng.random() < 0.65, imports=self.rng.random() < 0.85
            )
            if round_index == round_count // 2:
                yield from self._repeat_round()
        yield from self._settle_grades()

    def _act_randomly(self):
        if self._main_marker:
            self._follow_remedies(self.rng.sample(self.accounts, 5))
            for _ in range(self.rng.randint(2, 8)):
                self._edit_randomly()
            for _ in range(self.rng.randint(1, 4)):
                self.rng.choice([self._upload] * 4 + [self._send_email])(self._choose_account())
        for _ in range(self.rng.randint(0, 3)):
            actions = [self._export_gradebook, self._set_grade_manually] * 2 + [
                self._edit_other_column
            ]
            self.rng.choice(actions)()

    def _repeat_round(self):
        if self._is_every_grade_imported() and self.rng.random() < 0.5:
            self._export_gradebook()
        yield from self._run_round(returns_second_copy=False, is_repeat=True)

    def _is_every_grade_imported(self):
        """Whether a new export shows the latest grades, so that it is not a new input."""
        return all(
            history.is_imported and not self.is_manually_set(self.exported_cells[account])
            for account, history in self.histories.items()
            if history.written_grade is not None
        )

    def _settle_grades(self):
        """Follow each stated remedy, with a fresh export, until nothing remains to be done."""
        for _ in range(MAX_SETTLING_ROUNDS):
            self._follow_remedies(self.accounts)
            self._export_gradebook()
            summary = (self._last_round.output_directory / "summary.html").read_text("utf-8")
            cells = self.exported_cells
            manually_set_accounts = [
                account for account in cells if self.is_manually_set(cells[account])
            ]
            yield from self._run_round(
                is_resent="--resend" in summary,
                replaced_accounts=manually_set_accounts if "--replace" in summary else (),
            )
            if not self.find_unsettled_accounts():
                return

    def find_unsettled_accounts(self):
        """Return the students with a submission whose cell on the platform is not their total."""
        totals, cells = self._last_round.totals, self.platform.grade_cells
        return [
            account
            for account in self.accounts
            if account in totals or any(file.account == account for file in self._list_files())
            if account not in totals or cells[account] != f"{self.scale(totals[account]):.2f}"
        ]

    def scale(self, total):
        """Return `total` out of the maximum of the platform's column."""
        return round(total * self.platform.max_points / MAX_TOTAL, 2)

    def is_manually_set(self, cell):
        return cell in self.platform.manually_set_values

    def _choose_account(self):
        return self.rng.choice(self.accounts)

    # Students

    def _upload(self, account):
        content = self._create_content(account)
        name = "answers.docx" if content.kind is FileKind.DOCUMENT else "lab1.ipynb"
        if content.kind is not FileKind.DOCUMENT and self.rng.random() < 0.3:
            name = "lab1 final.ipynb"
        replaces_attempt = self.rng.random() < (0.15 if name == "answers.docx" else 0.6)
        self.platform.upload_files(account, {name: content}, replaces_attempt)
        self.events.append(f"{account.student_id} uploads {name}, {replaces_attempt=}: {content}")

    def _send_email(self, account):
        content = self._create_notebook(account)
        content = replace(content, has_typed_identity=self.rng.random() < 0.7)
        path = f"email/attachment-{content.serial_number}.ipynb"
        self._emailed_files.append(File(account, path, content))
        self.events.append(f"{account.student_id} sends {path}: {content}")

    def _create_content(self, account):
        earlier_contents = self._submitted_contents[account]
        choice = self.rng.random()
        if choice < 0.12:
            return Content(FileKind.STARTER)
        if choice < 0.27:
            return Content(FileKind.DOCUMENT, next(self._serial_numbers))
        if choice < 0.4 and earlier_contents:
            return self.rng.choice(earlier_contents)
        earlier_contents.append(self._create_notebook(account))
        return earlier_contents[-1]

    def _create_notebook(self, account):
        """Return a notebook whose code and answers are each better, worse or unchanged."""
        first_content = Content(FileKind.NOTEBOOK, 0, 5, tuple(self.rng.choices(ANSWERS, k=3)))
        previous_content = [first_content, *self._submitted_contents[account]][-1]
        code_score = previous_content.code_score + self.rng.choice([-2, -1, 0, 0, 1, 2])
        answers = tuple(
            answer if answer and self.rng.random() < 0.7 else self.rng.choice([*ANSWERS, ""])
            for answer in previous_content.answers
        )
        return Content(
            FileKind.NOTEBOOK,
            next(self._serial_numbers),
            min(max(code_score, 1), MAX_CODE_SCORE),
            BLANK_ANSWERS if self.rng.random() < 0.2 else answers,
        )

    def _list_files(self):
        uploaded_files = [
            File(account, f"download/{path}", content)
            for account, contents_by_path in self.platform.uploads.items()
            for path, content in contents_by_path.items()
        ]
        return uploaded_files + self._emailed_files

    def list_identified_files(self, account):
        """Return the files of `account`, except anonymous ones that no marker has assigned."""
        return [
            file
            for file in self._list_files()
            if file.account == account
            if file.content.has_typed_identity or Cell(CellKind.OWNER, account, file) in self.values
        ]

    # The platform

    def _export_gradebook(self):
        (self.directory / "export.csv").write_bytes(self.platform.export_gradebook())
        self.exported_cells = dict(self.platform.grade_cells)
        self._is_export_new = True
        self.events.append(f"export {list(self.exported_cells.values())}")

    def _set_grade_manually(self):
        graded_accounts = list(self._last_round.totals) if self._last_round else []
        account = self.rng.choice(graded_accounts or self.accounts)
        cell = self.rng.choice(self.platform.manually_set_values)
        self.platform.set_grade(account, cell)
        self.events.append(f"the grade of {account.student_id} is set to {cell} by hand")

    def _edit_other_column(self):
        self.platform.other_cells[self._choose_account()] = str(next(self._serial_numbers))

    # Markers

    def _edit_randomly(self):
        """Make one edit in either copy. Sometimes the other marker edits the same student."""
        edit = self.rng.choice(
            [self._edit_mark, self._edit_adjustment] * 5
            + [self._edit_comment] * 3
            + [self._edit_counts] * 2
            + [self._edit_manual_total]
        )
        account = self._choose_account()
        markers = self.rng.sample([self._main_marker, self._second_marker], 2)
        edit(markers[0], account)
        if self.rng.random() < 0.3:
            edit(markers[1], account)

    def _set_value(self, marker, cell, value):
        """Set `cell` in the copy of `marker`, unless that marker has already edited it."""
        if cell in marker.copy.edits or value == marker.copy.values.get(cell):
            return
        marker.copy.edits[cell] = value
        self.reviewed_contents[cell] |= marker.copy.listed_contents
        copy_name = "main" if marker is self._main_marker else "second"
        subject = cell.subject.path if isinstance(cell.subject, File) else cell.subject
        student_id = cell.account.student_id
        self.events.append(f"{copy_name} copy: {cell.kind.name} {student_id} {subject} = {value}")

    def _set_mark(self, marker, cell, mark):
        # A marker cannot enter 0 in a cell that already shows an automatic 0.
        if mark != marker.workbook.answer_rows[cell.account, cell.subject]["mark"].value:
            self._set_value(marker, cell, mark)

    def _choose_answer(self, marker, account, kind):
        subjects = [subject for owner, subject in marker.workbook.answer_rows if owner == account]
        return Cell(kind, account, self.rng.choice(subjects[:2])) if subjects else None

    def _edit_mark(self, marker, account):
        if cell := self._choose_answer(marker, account, CellKind.MARK):
            self._set_mark(marker, cell, self.rng.choice([*MARKS, None]))

    def _edit_comment(self, marker, account):
        if cell := self._choose_answer(marker, account, CellKind.COMMENT):
            comment = f"Comment {next(self._serial_numbers)}."
            self._set_value(marker, cell, self.rng.choice([comment, comment, None]))

    def _edit_counts(self, marker, account):
        files = [
            file
            for file, row in marker.workbook.file_rows.items()
            if str(account.platform_id) in row["given to"].value
        ]
        if files:
            file = self.rng.choice(files)
            choices = ["no", None] + ["yes"] * _is_notebook(file)
            self._set_counts(marker, file, self.rng.choice(choices))

    def _set_counts(self, marker, file, value):
        """Set `counts` for `file`. Selecting a file clears the student's other selection."""
        copy = marker.copy
        selected_cells = [
            cell
            for cell in marking_model.get_cells(copy.values, CellKind.COUNTS, file.account)
            if value == copy.values[cell] == "yes" and cell.subject != file
        ]
        cell = Cell(CellKind.COUNTS, file.account, file)
        if copy.edits.keys().isdisjoint([cell, *selected_cells]):
            for selected_cell in selected_cells:
                self._set_value(marker, selected_cell, None)
            self._set_value(marker, cell, value)

    def _edit_adjustment(self, marker, account):
        self._edit_points(marker, account, CellKind.ADJUSTMENT, ADJUSTMENT_POINTS)

    def _edit_manual_total(self, marker, account):
        self._edit_points(marker, account, CellKind.MANUAL_TOTAL, MANUAL_TOTALS)

    def _edit_points(self, marker, account, kind, choices):
        """Add, change or delete a row. Deleting one and adding another would equal a change."""
        if marking_model.get_cells(marker.copy.edits, kind, account):
            return
        serial_number = next(self._serial_numbers)
        points, reason = self.rng.choice(choices), f"Reason {serial_number}."
        cells = marking_model.get_cells(marker.copy.values, kind, account)
        if not cells or (kind is CellKind.ADJUSTMENT and self.rng.random() < 0.3):
            self._set_value(marker, Cell(kind, account, serial_number), (points, reason))
            return
        cell = self.rng.choice(cells)
        old_points, old_reason = marker.copy.values[cell]
        new_values = [(points, old_reason), (old_points, reason), None, None]
        self._set_value(marker, cell, self.rng.choice(new_values))

    def _follow_remedies(self, accounts):
        """Do in the main copy what the latest round asks for each of `accounts`."""
        marker = self._main_marker
        for file, row in marker.workbook.file_rows.items():
            if file.account in accounts and not find_account(accounts, row["given to"].value):
                cell = Cell(CellKind.OWNER, file.account, file)
                self._set_value(marker, cell, file.account.student_id)
        grades = {find_account(accounts, grade.id): grade for grade in self._report.grades}
        for account in accounts:
            if account in grades:
                for reason in grades[account].hold_reasons:
                    self._follow_remedy(marker, account, reason)
            elif any(file.account == account for file in self._find_listed_files(marker)):
                self._edit_manual_total(marker, account)
            if (excess := self._last_round.totals.get(account, 0) - MAX_TOTAL) > 0:
                cell = Cell(CellKind.ADJUSTMENT, account, next(self._serial_numbers))
                if not marking_model.get_cells(marker.copy.edits, cell.kind, account):
                    self._set_value(marker, cell, (-excess, f"Reason {cell.subject}."))

    def _find_listed_files(self, marker):
        return [
            file
            for file, row in marker.workbook.file_rows.items()
            if row["status"].value != "not in this run"
            and find_account(self.accounts, row["given to"].value)
        ]

    def _find_named_files(self, marker, paths):
        files = self._find_listed_files(marker)
        return [file for path in paths for file in files if str(path).endswith(file.path)]

    def _follow_remedy(self, marker, account, reason):
        counted_file = self._last_round.get_counted_file(account)
        self.state_counts[type(reason).__name__] += 1
        match reason:
            case holds.UnmarkedAnswers(question_numbers):
                cells = marking_model.get_mark_cells(account, counted_file.content)
                for number in question_numbers:
                    self._set_mark(marker, cells[number - 1], self.rng.choice(MARKS))
            case holds.UnreviewedFiles(paths):
                for file in self._find_named_files(marker, paths):
                    is_selected = self.rng.random() < 0.3 and _is_notebook(file)
                    self._set_counts(marker, file, "yes" if is_selected else "no")
            case holds.FilesAfterManualTotal() if self.rng.random() < 0.6:
                self._edit_manual_total(marker, account)
            case holds.FilesAfterManualTotal(paths):
                for file in self._find_named_files(marker, paths):
                    self._set_counts(marker, file, "no")
            case holds.LowerResult() | holds.ConflictingSubmissions():
                self._set_counts(marker, counted_file, "yes")
            case _:
                raise AssertionError(f"no remedy is known for {reason}")

    # The grader

    def _run_round(
        self,
        *,
        returns_second_copy=True,
        imports=True,
        is_repeat=False,
        is_resent=False,
        replaced_accounts=(),
    ):
        directory = self.directory / f"round-{next(self._serial_numbers)}"
        directory.mkdir()
        options = GradingOptions(
            paths=self._write_submissions(),
            output_directory=directory / "out",
            roster_path=self.directory / "export.csv",
            lab_name="01",
            replaced_students=tuple(account.student_id for account in replaced_accounts),
            resend_grades=is_resent,
            seed=0,
            job_count=1,
        )
        self.events.append(
            f"GRADE {directory.name}: {returns_second_copy=}, {imports=}, {is_repeat=}, "
            f"{is_resent=}, replaced={options.replaced_students}"
        )
        if self._main_marker:
            plan = self._merge_workbooks(options, returns_second_copy)
        else:
            plan = create_plan(options)
        self._report = execute_plan(plan)

        output_directory = options.output_directory
        gradebooks = [path.read_bytes() for path in output_directory.glob("gradebook-*.csv")]
        self._last_round = Round(
            output_directory=output_directory,
            workbook=ModelWorkbook(output_directory / "marks.xlsx", self.accounts, self._get_file),
            totals={
                account: float(row["total"])
                for row in read_csv_rows(output_directory / "totals.csv")
                if row["total"] and (account := find_account(self.accounts, row["id"]))
            },
            import_rows=self.platform.parse_import(*gradebooks) if gradebooks else {},
            has_workbooks=self._main_marker is not None,
            is_repeat=is_repeat and self._last_round.has_workbooks,
            is_export_new=self._is_export_new,
            is_resent=is_resent,
            replaced_accounts=tuple(replaced_accounts),
        )
        self.events.append(f"  {self._describe_round(self._last_round)}")
        yield self._last_round

        if imports and gradebooks:
            self.platform.import_gradebook(*gradebooks)
        self._record_round(self._last_round, imports)
        self._distribute_workbook(self._last_round.workbook, returns_second_copy)

    def _describe_round(self, grading_round):
        totals = {account.student_id: total for account, total in grading_round.totals.items()}
        rows = {account.student_id: row[0] for account, row in grading_round.import_rows.items()}
        return f"totals {totals}, gradebook {rows}"

    def _write_submissions(self):
        directory = self.directory / "submissions"
        shutil.rmtree(directory, ignore_errors=True)
        contents = {
            file.path: encode_content(file.content, file.account) for file in self._list_files()
        }
        return tuple(sorted(write_files(directory, contents).iterdir()))

    def _get_file(self, path, checksum):
        if (path, checksum) not in self._files_by_row_key:
            (file,) = [file for file in self._list_files() if path.endswith(file.path)]
            self._files_by_row_key[path, checksum] = file
        return self._files_by_row_key[path, checksum]

    def _merge_workbooks(self, options, returns_second_copy):
        """Return the plan for the markers' copies, after checking and undoing their conflicts."""
        main_copy, second_copy = self._main_marker.copy, self._second_marker.copy
        if returns_second_copy:
            self.state_counts["outdated copy"] += any(second_copy.later_values.values())
            if conflicts := marking_model.find_conflicts(
                main_copy, second_copy, self._list_files()
            ):
                self._check_conflicts(options, conflicts)
                self._undo_conflicts()
            new_values = marking_model.merge_copies(main_copy, second_copy)
            edits = main_copy.edits | second_copy.edits
        else:
            new_values, edits = main_copy.values, main_copy.edits
            for cell, value in edits.items():
                second_copy.later_values[cell].append(value)
        for cell, value in edits.items():
            self.histories[cell.account].edited_cells.add(cell)
            action = "add" if cell not in self.values else "clear" if value is None else "change"
            self.state_counts[f"{action} {cell.kind.name.lower()}"] += 1
        self.values = new_values

        paths = self._save_copies(options, returns_second_copy)
        # A workbook that an earlier round has merged must have no effect.
        if self._merged_workbook_paths and self.rng.random() < 0.25:
            old_paths = [self.rng.choice(self._merged_workbook_paths[-4:])]
            self.events.append(f"  also with {old_paths[0].relative_to(self.directory)}")
            self.state_counts["merged copy given again"] += 1
        else:
            old_paths = []
        self._merged_workbook_paths += paths
        paths += old_paths
        self.rng.shuffle(paths)
        return create_plan(replace(options, workbook_paths=tuple(paths)))

    def _save_copies(self, options, returns_second_copy):
        markers = {"main.xlsx": self._main_marker}
        if returns_second_copy:
            markers["second.xlsx"] = self._second_marker
        return [
            marker.workbook.save_copy(options.output_directory.with_name(name), marker.copy)
            for name, marker in markers.items()
        ]

    def _check_conflicts(self, options, conflicts):
        """Assert that the run stops, and that its message identifies each of `conflicts`."""
        self.state_counts["conflict"] += 1
        paths = self._save_copies(options, returns_second_copy=True)
        try:
            create_plan(replace(options, workbook_paths=tuple(paths)))
        except WorkbookConflictError as error:
            message = str(error)
        else:
            raise AssertionError(f"the run did not stop for {conflicts}")
        for cell in conflicts:
            is_override = isinstance(cell.subject, File)
            assert (cell.subject.path if is_override else str(cell.account.platform_id)) in message
        assert not options.output_directory.exists()

    def _undo_conflicts(self):
        """Undo the second marker's conflicting edits. That can restore a conflicting value."""
        main_copy, second_copy = self._main_marker.copy, self._second_marker.copy
        while conflicts := marking_model.find_conflicts(main_copy, second_copy, self._list_files()):
            self.events.append(f"  the second copy undoes {len(conflicts)} conflicting edit(s)")
            for cell in conflicts:
                is_override = cell.kind is CellKind.COUNTS
                related_cells = marking_model.get_cells(second_copy.edits, cell.kind, cell.account)
                for edited_cell in related_cells if is_override else [cell]:
                    del second_copy.edits[edited_cell]

    def _record_round(self, grading_round, imports):
        is_provisional = not grading_round.has_workbooks and any(
            grading_round.get_counted_file(account) and account not in grading_round.totals
            for account in self.histories
        )
        self._is_export_new = False
        for account, history in self.histories.items():
            counted_file = grading_round.get_counted_file(account)
            total = grading_round.totals.get(account)
            if account in grading_round.import_rows:
                history.written_grade = float(grading_round.import_rows[account][0])
                history.is_imported = imports
                history.is_code_score = is_provisional
                if not grading_round.has_workbooks:
                    total = counted_file.content.code_score
            if total is not None:
                history.final_total, history.final_file = total, counted_file
                history.edited_cells = set()

    def _distribute_workbook(self, workbook, includes_second_marker):
        contents = frozenset(file.content for file in self._list_files())
        self._main_marker = Marker(workbook, WorkbookCopy(self.values, contents))
        if includes_second_marker or self._second_marker is None:
            self._second_marker = Marker(workbook, WorkbookCopy(self.values, contents))


def _is_notebook(file):
    return file.content.kind is not FileKind.DOCUMENT
