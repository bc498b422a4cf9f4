"""Call the grading pipeline directly, to assert on its records instead of on report text."""

from regression_lab.grading import GradingOptions, create_plan, execute_plan
from regression_lab.run.fork_server import start_fork_server
from support.files import write_files


def plan_files(directory, files, workbooks=(), **options):
    """Write `files` and `workbooks` into `directory`, and return the `GradingPlan` for them.

    Each of `workbooks` is a `MarksWorkbook`, and is saved as 0.xlsx, 1.xlsx and so on.
    """
    start_fork_server()
    class_directory = write_files(directory / "class", files)
    workbook_paths = tuple(
        workbook.save(directory / f"{index}.xlsx") for index, workbook in enumerate(workbooks)
    )
    return create_plan(
        GradingOptions(
            paths=(class_directory,),
            output_directory=directory / "out",
            workbook_paths=workbook_paths,
            **options,
        )
    )


def create_grading_report(directory, files, workbooks=(), **options):
    """Grade `files` into `directory`/out, and return the `GradingReport`."""
    return execute_plan(plan_files(directory, files, workbooks, **options))
