"""The exception that the command reports as a message instead of a traceback."""


class UserInputError(Exception):
    """An argument or input file is invalid. The message names the input and the requirement."""
