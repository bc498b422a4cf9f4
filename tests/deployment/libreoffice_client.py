"""Enter marks in a workbook, sort and filter its sheets, and save it, all through LibreOffice.

Usage: /usr/bin/python3 libreoffice_client.py PIPE_NAME INPUT_URL OUTPUT_URL

The UNO bridge is packaged only for the system's Python, which may be older than the project's.
"""

import os
import sys
import time

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.sheet import TableFilterField
from com.sun.star.table import TableSortField

CONNECT_TIMEOUT_SECONDS = 60
QUESTION_COUNT = 3
# Rows and columns are counted from 0.
HEADER_ROW = 2
FIRST_DATA_ROW = 3
ID_COLUMN = 1
MARK_COLUMN = 3
LAST_COLUMN = 6
ADJUSTMENT_CELLS = ["", "108", "", "-0.5", "=late"]


def create_properties(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def create_service(context, service_name):
    return context.ServiceManager.createInstanceWithContext(service_name, context)


def connect_to_desktop(pipe_name):
    """Return the desktop service of the LibreOffice process that listens on `pipe_name`."""
    resolver = create_service(uno.getComponentContext(), "com.sun.star.bridge.UnoUrlResolver")
    deadline = time.monotonic() + CONNECT_TIMEOUT_SECONDS
    while True:
        try:
            context = resolver.resolve(f"uno:pipe,name={pipe_name};urp;StarOffice.ComponentContext")
            return create_service(context, "com.sun.star.frame.Desktop")
        except NoConnectException:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def enter_marks(sheet):
    """Give each row a mark that is derived from its id, and return the table's cell range."""
    row = FIRST_DATA_ROW
    while sheet.getCellByPosition(0, row).String:
        student_id = int(sheet.getCellByPosition(ID_COLUMN, row).String)
        sheet.getCellByPosition(MARK_COLUMN, row).Value = student_id % 5 / 2
        row += 1
    return sheet.getCellRangeByPosition(0, HEADER_ROW, LAST_COLUMN, row - 1)


def sort_table(table, column):
    fields = uno.Any("[]com.sun.star.table.TableSortField", (TableSortField(Field=column),))
    table.sort(create_properties(SortFields=fields, ContainsHeader=True))


def hide_low_marks(table):
    """Filter `table` to the rows whose mark is greater than 1."""
    operator = uno.Enum("com.sun.star.sheet.FilterOperator", "GREATER")
    field = TableFilterField(Field=MARK_COLUMN, Operator=operator, IsNumeric=True, NumericValue=1)
    descriptor = table.createFilterDescriptor(True)
    descriptor.setFilterFields((field,))
    descriptor.ContainsHeader = True
    table.filter(descriptor)


def enter_adjustment(sheet):
    for column, text in enumerate(ADJUSTMENT_CELLS):
        sheet.getCellByPosition(column, FIRST_DATA_ROW).setPropertyValue("FormulaLocal", text)


def main(pipe_name, input_url, output_url):
    desktop = connect_to_desktop(pipe_name)
    workbook = desktop.loadComponentFromURL(input_url, "_blank", 0, create_properties(Hidden=True))
    for sheet_index in range(QUESTION_COUNT):
        table = enter_marks(workbook.Sheets.getByIndex(sheet_index))
        sort_table(table, column=sheet_index + 1)
        hide_low_marks(table)
    enter_adjustment(workbook.Sheets.getByName("adjustments"))
    workbook.storeToURL(output_url, create_properties(FilterName="Calc MS Excel 2007 XML"))
    workbook.close(True)
    desktop.terminate()
    os._exit(0)  # the bridge can crash during interpreter shutdown


if __name__ == "__main__":
    main(*sys.argv[1:])
