"""Sample tables for the tests of `read_xy`."""

COMMA_TABLE = "name,speed,dist\nAna,4.5,2\nBo,7,10.25\nCy,-8,16\n"
SEMICOLON_TABLE = COMMA_TABLE.replace(",", ";").replace(".", ",")
EXPECTED_COLUMNS = [[4.5, 7, -8], [2, 10.25, 16]]
