"""Read the source that the settings name into a Dataset."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from noisefilter.errors import InputError, listing, nearest_hint
from noisefilter.preparing.cells import as_numbers
from noisefilter.preparing.labels import in_one_spelling, tells_case_apart, without_blanks
from noisefilter.preparing.names import match_names
from noisefilter.reading.dataset import Dataset
from noisefilter.reading.header import Expected
from noisefilter.reading.interpreting import Roles, interpret
from noisefilter.reading.label_column import Label
from noisefilter.reading.partitioned import PartitionedSource
from noisefilter.reading.raw import RawTable
from noisefilter.reading.stacking import read_stacked
from noisefilter.reading.tables import read_like
from noisefilter.reading.writing import check_fits_a_sheet
from noisefilter.settings import Settings
from noisefilter.sources.fetching import fetch_source, files_on_this_machine
from noisefilter.sources.listing import SourceFile

_BY_PLACE = {"first": 0, "last": -1}


def load_dataset(
    settings: Settings, files: Sequence[SourceFile] | None = None, test_file: Path | None = None
) -> Dataset:
    """Read the source, or these copies of its files and of the test table."""
    names = [name for name in settings.named_columns.values() if name not in _BY_PLACE]
    if settings.scheduler is None:
        with TemporaryDirectory() as downloads:
            raw = read_stacked(files or fetch_source(settings, Path(downloads)), settings, Expected(names))
        settings = _fitted_to(raw, settings)
        read = interpret(raw, settings, _roles(settings))
    else:
        source = PartitionedSource.survey(files or _files_that_stay(settings))
        settings = _fitted_to(source.sample, settings)
        read = source.interpret(settings, _roles(settings))
    table, notes = read.values, read.notes
    table[settings.target] = _spelled_alike(without_blanks(table[settings.target]), settings, notes)
    if settings.id is not None:
        table.index = pd.Index(table[settings.id]).rename(None)
    if "xlsx" in settings.formats:
        check_fits_a_sheet(*table.shape)
    test = None
    if settings.test is not None:
        test = read_like(test_file or settings.test, read.schema, settings).values
        _find_column(settings.target, list(test.columns), "target", settings.test)
    return Dataset(settings, table, test, read.as_saved, read.schema, notes)


def _roles(settings: Settings) -> Roles:
    label = Label(settings.target, settings.task, [*(settings.order or ()), *settings.protect])
    return Roles(label, settings.id, settings.group, set(settings.exclude) - set(settings.named_columns.values()))


def _files_that_stay(settings: Settings) -> Sequence[SourceFile]:
    if (files := files_on_this_machine(settings)) is None:
        raise InputError("With a scheduler, only `run` and `refresh` read a database or object storage.")
    return files


def _fitted_to(raw: RawTable, settings: Settings) -> Settings:
    """The same settings, with the table's own spelling of each name and any order of grades that it declares."""
    names = list(raw.columns)
    source = settings.source + (
        "" if raw.has_header else ", which seems to have no header (see --header-row and --delimiter)"
    )
    if len(names) == 1:
        raise InputError(
            f"{source} has only the column {names[0][:80]!r}, and needs a label and a feature. "
            "If its fields were not told apart, give --delimiter."
        )
    found: dict[str, Any] = {
        part: _find_column(name, names, part, source) for part, name in settings.named_columns.items()
    }
    found["exclude"] = [_find_column(name, names, "excluded", source) for name in settings.exclude]
    found["by"] = [_find_column(name, names, "--by", source) for name in settings.by]
    declared = raw.declared_classes.get(found["target"], [])
    # A list in alphabetical order was probably sorted by a program, and says nothing about the grades.
    declares_order = declared != sorted(declared) and np.isnan(as_numbers(pd.Series(declared))).any()
    if settings.task == "ordinal" and settings.order is None and declares_order:
        found["order"] = declared
        raw.notes.append(f"The grades are in the order that the file declares: {listing(declared, most=20)}.")
    return Settings.checked(**settings.model_dump() | found | {"name": settings.dataset_name})


def _find_column(name: str, names: list[str], part: str, source: str) -> str:
    by_position = f"column_{name}"
    if found := match_names([name], names) or match_names([by_position], names):
        return next(iter(found.values()))
    if name in _BY_PLACE:
        return names[_BY_PLACE[name]]
    raise InputError(f"The {part} column {name!r} is not in {source}. {nearest_hint(name, names)}")


def _spelled_alike(labels: pd.Series, settings: Settings, notes: list[str]) -> pd.Series:
    if settings.exact_labels or tells_case_apart(settings.order):
        return labels.astype("category") if labels.dtype == "str" else labels
    alike = in_one_spelling(labels)
    if alike is not labels:
        differs = labels.notna() & (alike != labels)
        notes.append(
            f"Labels that differ only in case or spaces count as one: {listing(labels[differs].unique(), most=3)} as "
            f"{listing(alike[differs].unique(), most=3)}. To keep them apart, give --exact-labels."
        )
    return alike
