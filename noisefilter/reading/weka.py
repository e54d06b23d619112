"""Read Weka's ARFF."""

import re
from pathlib import Path

import arff
import pandas as pd

from noisefilter.errors import InputError
from noisefilter.reading.limits import MOST_CELL_BY_CELL_BYTES, check_shape
from noisefilter.reading.raw import RawTable, column_of_cells, unique_names
from noisefilter.reading.text import open_text
from noisefilter.settings import ReadingOptions

_DATE_ATTRIBUTE = re.compile(r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*$""")


def read_arff(path: Path, options: ReadingOptions) -> RawTable:
    text = open_text(path, options.encoding, MOST_CELL_BY_CELL_BYTES)
    content = re.sub(r"\r\n?", "\n", text.read().decode("utf-8-sig"))
    try:
        # The library has no date type, and dates are recognised in text anyway.
        parsed = arff.loads(_DATE_ATTRIBUTE.sub(r"\1string", content))
    except (arff.ArffException, ValueError) as error:
        raise InputError(f"Cannot read {path.name} as ARFF, or it is cut off: {str(error)[:200]}") from error
    check_shape(path.name, len(parsed["data"]), len(parsed["attributes"]))

    table = RawTable({}, list(text.notes), has_types=True)
    names = unique_names([name for name, _ in parsed["attributes"]], table.notes)
    for position, (name, (_, declared)) in enumerate(zip(names, parsed["attributes"], strict=True)):
        cells = [row[position] for row in parsed["data"]]
        if isinstance(declared, list):
            table.declared_classes[name] = list(dict.fromkeys(value for value in declared if value is not None))
            table.columns[name] = pd.Series(cells, dtype="str", name=name).astype("category")
        else:
            table.columns[name] = column_of_cells(cells).rename(name)
    return table
