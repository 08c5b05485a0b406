"""Formats results as Markdown tables."""

from harness import COPY, SECONDS


def format_header(*columns):
    return f"| {' | '.join(columns)} |\n{'| --- ' * len(columns)}|"


HEADER = format_header("workload", "gofilters", "baselines, with our speed-up")


def format_time(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def format_result(result):
    """Return a row for HEADER."""
    baselines = "; ".join(
        f"{name} {format_time(seconds)} "
        + (f"(we take {result.seconds / seconds:.2f}x)" if name == COPY else f"({seconds / result.seconds:.1f}x)")
        for name, seconds in result.baselines.items()
    )
    return f"| {result.name} | {format_time(result.seconds)} | {baselines} |"


def format_target(result):
    """Return the target of `result` and whether it is met, or an empty string if there is none."""
    if result.target is None:
        return ""
    baseline, factor = result.target
    if baseline == SECONDS:
        text, is_met = format_time(factor), result.seconds <= factor
    elif baseline not in result.baselines:
        return f"{baseline} is not installed"
    elif baseline == COPY:
        text, is_met = f"{factor:g}x the time of a copy", result.seconds <= factor * result.baselines[baseline]
    else:
        text, is_met = f"{factor:g}x {baseline}", result.seconds * factor <= result.baselines[baseline]
    return f"target {text}: {'met' if is_met else 'MISSED'}"
