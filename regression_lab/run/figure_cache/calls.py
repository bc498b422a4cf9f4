"""Encode a call of a figure function as JSON that preserves the type and value of each argument."""

import base64
import inspect
import json
from collections.abc import Callable, Mapping
from enum import StrEnum, auto
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from helpers import Fit, plots, sliders
from regression_lab import limits

SERIALISABLE_DTYPE_KINDS = "biufU"  # booleans, integers, floats and Unicode strings


class UnserialisableError(Exception):
    """An argument is too large, or has a type that the encoding does not preserve."""


class TypeTag(StrEnum):
    """The type of an encoded value, which is the JSON list `[tag, *components]`."""

    FLOAT64 = auto()
    LIST = auto()
    TUPLE = auto()
    FIT = auto()
    DICT = auto()
    RANGE = auto()
    SLIDER_FUNCTION = auto()
    ARRAY = auto()


TAG_BY_SEQUENCE_TYPE: dict[type, TypeTag] = {
    list: TypeTag.LIST,
    tuple: TypeTag.TUPLE,
    Fit: TypeTag.FIT,
}


def _find_figure_functions(module: ModuleType) -> dict[str, FunctionType]:
    """Return the public functions of `module` that create their own axes and return None."""
    return {
        name: function
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__
        and not name.startswith("_")
        and function.__annotations__["return"] is None
        and "ax" not in function.__annotations__
    }


# The original figure functions, by name. `client` replaces the modules' attributes with proxies.
FIGURE_FUNCTIONS = _find_figure_functions(plots) | _find_figure_functions(sliders)


def encode_call(function_name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> str | None:
    """Return the call of `function_name` as JSON, or None if an argument is unserialisable."""
    try:
        encoded_call = json.dumps(_encode_value((function_name, args, kwargs)))
    except UnserialisableError, RecursionError:
        return None
    return encoded_call if len(encoded_call) < limits.MAX_FIGURE_REQUEST_BYTES else None


def invoke_encoded_call(encoded_call: str) -> None:
    """Call the figure function that `encoded_call` names, with its decoded arguments."""
    function_name, args, kwargs = _decode_value(json.loads(encoded_call))
    FIGURE_FUNCTIONS[function_name](*args, **kwargs)


def _encode_value(value: Any) -> Any:
    """Return the JSON form of `value`. A subclass is rejected, since it may plot differently."""
    value_type = type(value)
    if value is None or value_type in (str, int, float, bool):
        return value
    if value_type is np.float64:
        return [TypeTag.FLOAT64, value]
    if value_type in TAG_BY_SEQUENCE_TYPE and len(value) < limits.MAX_FIGURE_REQUEST_BYTES:
        return [TAG_BY_SEQUENCE_TYPE[value_type], *map(_encode_value, value)]
    if value_type is dict:
        return [TypeTag.DICT, *map(_encode_value, value.items())]
    if value_type is range:
        return [TypeTag.RANGE, value.start, value.stop, value.step]
    if value_type is sliders.SliderFunction:  # a static image needs only the initial result
        components = value.initial_value, value.evaluate(value.initial_value)
        return [TypeTag.SLIDER_FUNCTION, *map(_encode_value, components)]
    if value_type is np.ndarray or isinstance(value, np.generic):
        return _encode_array(value)
    raise UnserialisableError


def _encode_array(array: Any) -> list[Any]:
    is_too_large = array.nbytes >= limits.MAX_FIGURE_REQUEST_BYTES
    if is_too_large or array.dtype.kind not in SERIALISABLE_DTYPE_KINDS:
        raise UnserialisableError
    encoded_bytes = base64.b64encode(array.tobytes()).decode()
    return [TypeTag.ARRAY, array.dtype.str, _encode_value(array.shape), encoded_bytes]


def _decode_value(document: Any) -> Any:
    if not isinstance(document, list):
        return document
    tag, *components = document
    return CONSTRUCTOR_BY_TAG[tag](*map(_decode_value, components))


def _decode_array(dtype: str, shape: tuple[int, ...], encoded_bytes: str) -> Any:
    array = np.frombuffer(base64.b64decode(encoded_bytes), dtype).reshape(shape).copy()
    return array[()]  # converts an array with no dimensions to a NumPy scalar


def _decode_slider_function(initial_value: float, initial_result: Any) -> sliders.SliderFunction:
    return sliders.SliderFunction(lambda _value: initial_result, initial_value)


CONSTRUCTOR_BY_TAG: dict[TypeTag, Callable[..., Any]] = {
    TypeTag.FLOAT64: np.float64,
    TypeTag.LIST: lambda *items: list(items),
    TypeTag.TUPLE: lambda *items: items,
    TypeTag.FIT: Fit,
    TypeTag.DICT: lambda *items: dict(items),
    TypeTag.RANGE: range,
    TypeTag.SLIDER_FUNCTION: _decode_slider_function,
    TypeTag.ARRAY: _decode_array,
}
