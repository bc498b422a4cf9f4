"""Turn submissions and the instructor's workbooks into totals.

Each stage is a function that takes frozen records and returns new ones. Results hold enums and
values, and `regression_lab.report` converts them to text.

models.py           GradingOptions -> GradingPlan -> StudentResult -> GradingReport
results.py          PlannedSubmission -> SubmissionRun -> SubmissionResult; notes and reasons

Before any notebook runs:
workbook_schema.py  the sheets, headings and row types of marks.xlsx
state.py            what its hidden sheet records about earlier rounds
workbook_reader.py  marks.xlsx -> WorkbookContents
file_matching.py    the submission that each row of the `files` sheet refers to
owners.py           the student that a name and an id refer to
revisions.py        merges the versions of one cell; the next three use it
file_overrides.py   merges the `files` sheets of all workbooks
manual_marks.py     merges the marks for written answers
manual_points.py    merges the adjustments and the manual totals
baselines.py        each student's result from an earlier round

For each student:
execution.py        decides which submissions to run, and runs them
autograde.py        the code cells of one notebook -> verdicts
selection.py        selects the submission that counts for each lab
totals.py           code score + written marks + adjustments
holds.py            the reasons why a total is not final

For the class:
grades.py           totals -> one grade for each person, including team members
aggregation.py      every StudentResult -> GradingReport
next_state.py       GradingReport -> the state for the next round
"""
