"""Convert the submitted paths to students and their submissions. No student code is executed.

The stages, in order:

    discovery.py        paths -> `SubmittedFile`
    environments.py     paths -> the files of installed software, which become one entry
    submissions.py      `SubmittedFile` -> `Submission`, using the next six modules
    course_files.py     files -> one entry for the course's own files
    notebook_limit.py   files -> one entry for a student's zip with too many notebooks
    other_files.py      submissions -> a student's other files past the limit of rows
    notebook_parser.py  bytes -> cells, within the limits of json_limits.py
    lab_detection.py    cells -> the lab, and whether its exercises match this course
    written_answers.py  cells -> the typed name, the typed id and the written answers
    identity/           `Submission` -> `Student`
    assignment.py       students -> the lab that each download is for
    ambiguities.py      students -> the cases that the instructor must decide

Shared by the stages:

    content.py          the content and the checksum of a file
    students.py         the `Student` record, and lookup by name or id
    roster.py           the `Roster` record, which roster_parser.py reads from a file
    errors.py           the reasons why a file cannot be graded
    messages.py         the text for each reason, note and ambiguity
"""
