"""Find a column by the name that a person typed, or that an earlier file gave it."""

from collections.abc import Collection, Iterable

from noisefilter.preparing.cells import folded


def match_names(wanted: Iterable[str], names: Collection[str]) -> dict[str, str]:
    """Map each wanted name to the same name, or else to the only one that differs just in case or outer spaces."""
    wanted, present = list(wanted), set(names)
    matches = {name: name for name in wanted if name in present}
    if len(matches) == len(wanted):
        return matches
    alike: dict[str, list[str]] = {}
    for name in present - matches.keys():
        alike.setdefault(folded(name), []).append(name)
    for name in wanted:
        if name not in matches and len(alike.get(folded(name), [])) == 1:
            matches[name] = alike[folded(name)][0]
    return matches
