"""Format measurements, and print them as Markdown tables."""

BYTES_PER_MEGABYTE = 10**6


def format_duration(seconds):
    """Return `seconds` to three significant digits, in s, ms or µs."""
    if seconds >= 1:
        value, unit = seconds, "s"
    elif seconds >= 1e-3:
        value, unit = seconds * 1e3, "ms"
    else:
        value, unit = seconds * 1e6, "µs"
    rounded_value = float(f"{value:.3g}")
    return f"{rounded_value:g} {unit}"


def format_megabytes(byte_count):
    return f"{byte_count / BYTES_PER_MEGABYTE:,.1f} MB"


def format_with_minimum(value, minimum):
    """Return `value` and its target `minimum`, with "MISSED" if the target is not met."""
    return _format_with_target(value, f"≥ {minimum}", is_met=value >= minimum)


def format_with_maximum(value, maximum):
    """Return `value` and its target `maximum`, with "MISSED" if the target is not met."""
    return _format_with_target(value, f"≤ {maximum}", is_met=value <= maximum)


def _format_with_target(value, target, is_met):
    return f"{value:.2f} ({target})" if is_met else f"{value:.2f} ({target}, MISSED)"


def print_table_header(title, *headings):
    print(f"\n### {title}\n")
    print_row(*headings)
    print("|---" * len(headings) + "|")


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
