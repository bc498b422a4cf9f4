"""Convert grading results to files and text. Student input is escaped in every output.

output_directory.py  writes the outputs atomically, so that finished rows survive SIGKILL

One module for each output:
grades_csv.py        grades.csv          feedback_page.py     feedback/*.html
exercises_csv.py     exercises.csv       feedback_archive.py  feedback.zip
totals_csv.py        totals.csv          summary_page.py      summary.html
gradebooks.py        the CSVs to import  workbook.py          marks.xlsx
run_metadata.py      run.json            terminal.py          standard output

The contents of summary.html and of standard output:
round_changes.py      what changed since the last round
action_items.py       the problems that the instructor must resolve
identical_answers.py  the students whose long written answers are identical
summary_items.py      the records in which those three list their results
student_labels.py     the label of each student

The parts of gradebooks.py:
gradebook_targets.py   the column and the rows of the export that receive grades
gradebook_changes.py   decides whether an import may change a cell
gradebook_messages.py  the text of a gradebook's description, warnings and omissions

Shared by the outputs:
messages.py          the text of reasons, notes, warnings and scores
csv_format.py        CSV encoding and formula escaping
templating.py        the Jinja environment
markdown.py          a Markdown cell -> safe HTML
worksheets.py        the styles and layout of a worksheet
similarity.py        sorts similar written answers together
"""
