"""The bundled data sets (credited in README.md here), and `read_xy` for the user's own files.

`read_xy`, in reading.py, validates its arguments (options.py) and runs four stages:

1. rows.py      splits the file into rows of text (decoding, workbooks, dialect, blocks)
2. header.py    finds the header row and the positions of x and y
3. columns.py   converts those two columns to numbers (number_format, decimals)
4. filters/     excludes the rows that are not measurements, or raises if a row is ambiguous

cells.py classifies a cell's text for every stage. errors.py defines the exceptions, and
messages.py formats the printed report and the errors about rows.
"""

from helpers.data.datasets import data_file, load
from helpers.data.reading import read_xy

__all__ = ["data_file", "load", "read_xy"]
