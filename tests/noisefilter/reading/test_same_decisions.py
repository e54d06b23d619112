"""A table gives the same decisions however it was saved."""

import csv
import gzip
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from noisefilter.evaluation.filtering import decide_all_rows, score_rows
from noisefilter.preparing.features import FeatureEncoder

N_ROWS = 60
CLASSES = (["None", "mild", "severe"], ["EU", "NA", "ASIA"])


def make_table(rng):
    ids = rng.permutation(900)[:N_ROWS]
    table = pd.DataFrame(
        {
            "id": [f"{n:05}" for n in ids] if rng.random() < 0.5 else [str(9 * 10**18 + int(n)) for n in ids],
            "sold on": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 700, N_ROWS), unit="D"),
            "area": rng.normal(0, 900, N_ROWS).round(2),
            "income": pd.array(rng.integers(100, 90_000, N_ROWS), dtype="Int64"),
            "city": rng.choice(["Zürich", "São Paulo", "Rome, Italy", 'the "Hub"'], N_ROWS),
            "branch": rng.choice(["007", "070", "7"], N_ROWS),
        }
    )
    signal = table["area"] + rng.normal(0, 300, N_ROWS)
    classes = np.array(CLASSES[rng.integers(2)])[np.digitize(signal, signal.quantile([1 / 3, 2 / 3]))]
    table["label"] = signal.round(1) if rng.random() < 0.5 else classes
    for name in ("area", "income", "city"):
        table[name] = table[name].mask(rng.random(N_ROWS) < 0.08)
    return table


def spelled_cells(table, rng, *, decimal, gap):
    """Every cell as text, as some person or program might have written it."""
    thousands = rng.choice(["", "\N{NO-BREAK SPACE}", "," if decimal == "." else "."])
    marks = str.maketrans({",": thousands, ".": decimal})
    dates = rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"])
    cells = {}
    for name, column in table.items():
        if column.dtype.kind == "M":
            cells[name] = column.dt.strftime(str(dates))
        elif column.dtype.kind in "if":
            cells[name] = [gap if pd.isna(n) else f"{n:,}".translate(marks) for n in column.astype(object)]
        else:
            cells[name] = column.fillna(gap)
    cells = pd.DataFrame(cells)
    if table["label"].dtype == "str":
        for row in rng.choice(N_ROWS, 3):
            label = table["label"][row]
            cells.loc[row, "label"] = rng.choice([f" {label} ", label.swapcase()])
    return cells


def save_as_text(table, rng, save):
    delimiter = rng.choice([",", ";", "\t", "|", "   "])
    gap = rng.choice(["?", "NA", "-99999"] if delimiter == "   " else ["", "?", "NA", "-99999"])
    cells = spelled_cells(table, rng, decimal="." if delimiter == "," else rng.choice([".", ","]), gap=gap)
    settings = {"missing": [gap]} if gap == "-99999" else {}
    rows = cells.to_numpy().tolist()
    if rng.random() < 0.3:
        rows.insert(rng.integers(1, N_ROWS), [] if delimiter == "   " else [""] * cells.shape[1])
    if rng.random() < 0.2:
        settings |= {"target": "last", "id": "first"}
    else:
        rows.insert(0, [rng.choice([name, name.upper(), f"{name} "]) for name in cells.columns])
    if delimiter != "   " and rng.random() < 0.3:
        rows = [[*row, "", ""] for row in rows]
    if rng.random() < 0.3:
        rows[:0] = [["Sales in 2024"], []]

    lines, quoting = [], rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    for row in rows:
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter[0], quoting=int(quoting), lineterminator="").writerow(row)
        fields = line.getvalue().split('"')
        fields[::2] = [unquoted.replace(delimiter[0], delimiter) for unquoted in fields[::2]]
        lines.append('"'.join(fields))
    content = (
        rng.choice(["\n", "\r\n", "\r"]).join(lines).encode(rng.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"]))
    )
    return save(gzip.compress(content), "t.csv.gz") if rng.random() < 0.2 else save(content, "t.csv"), settings


def save_with_types(table, rng, save):
    path = save("", f"t.{rng.choice(['feather', 'jsonl', 'xlsx', 'arff'])}")
    if path.suffix == ".feather":
        table.to_feather(path)
    elif path.suffix == ".jsonl":
        table.to_json(path, orient="records", lines=True, date_format="iso")
    elif path.suffix == ".xlsx":
        cells = table if rng.random() < 0.5 else spelled_cells(table, rng, decimal=",", gap="?")
        cells.to_excel(path, index=False, startrow=rng.integers(3), startcol=rng.integers(2))
    else:
        types = {"M": "date yyyy-MM-dd", "f": "numeric", "i": "integer", "O": "string"}
        header = [f"@attribute '{name}' {types[column.dtype.kind]}" for name, column in table.items()]
        rows = [",".join("?" if pd.isna(cell) else f"'{cell}'" for cell in row) for row in table.to_numpy(object)]
        save(["% a comment", "@relation sales", *header, "@data", *rows], path.name)
    return path, {}


def both_ways(seed, save, load):
    rng = np.random.default_rng(seed)
    table, clean = make_table(rng), save("", "clean.parquet")
    table.to_parquet(clean)
    path, settings = (save_with_types if seed % 4 == 0 else save_as_text)(table, rng, save)
    usual = {"target": "label", "id": "id"}
    return load(clean, **usual), load(path, **usual | settings)


def matrix(dataset):
    encoder = FeatureEncoder.learn(dataset.features, dataset.encoded_labels, dataset.coding.task != "regression")
    return encoder.encode(dataset.features).values


def decisions(dataset):
    method = "cdf" if dataset.coding.task == "regression" else "denoise"
    dataset = replace(dataset, settings=dataset.settings.model_copy(update={"method": method}))
    every_row = np.ones(N_ROWS, dtype=bool)
    return decide_all_rows(dataset, ~every_row, score_rows(dataset, every_row).select())


@pytest.mark.parametrize("seed", range(60))
def test_the_scorer_is_given_the_same_rows(seed, save, load):
    clean, saved = both_ways(seed, save, load)
    assert list(saved.table.index) == list(clean.table.index)
    assert list(saved.labels) == list(clean.labels)
    np.testing.assert_array_equal(matrix(saved), matrix(clean))


@pytest.mark.parametrize("seed", [*range(60, 64), *(pytest.param(n, marks=pytest.mark.slow) for n in range(64, 90))])
def test_the_decisions_are_the_same(seed, save, load):
    clean, saved = map(decisions, both_ways(seed, save, load))
    assert clean["noise_score"].nunique() > 10
    pd.testing.assert_frame_equal(saved, clean)
