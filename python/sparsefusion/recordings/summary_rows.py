"""Rows of totals and averages, as spreadsheets put them below a table."""

import re

import numpy as np
import pandas as pd

TOTAL = re.compile(
    r"\W*((grand |sub-? ?)?totals?|sums?|summe|gesamt|totaal|totale|somme|suma)\W*", re.IGNORECASE
)
STATISTIC = re.compile(
    r"\W*(average|avg|mean|median|min(imum)?|max(imum)?|std\.? ?(dev)?|stdev|sd|count|mittelwert|moyenne)\W*",
    re.IGNORECASE,
)
MOST_ROWS = 8
FEWEST_SUMMED = 5  # fewer rows add up to the next too often by chance
ROUNDING = 1e-3  # a total's relative error, when it and its terms are shown with few digits


def count_summary_rows(cells: pd.DataFrame, decimal: str) -> int:
    """How many of the last rows summarize those before them."""
    count = 0
    while count < min(MOST_ROWS, len(cells) - 2) and _summarizes(cells.iloc[: len(cells) - count], decimal):
        count += 1
    return count


def _summarizes(cells: pd.DataFrame, decimal: str) -> bool:
    """Whether the last row says so, in a word that is no label of earlier rows, or holds their sums."""
    above, last = cells.iloc[:-1], cells.iloc[-1].dropna()
    values = _numbers(last, decimal)
    for column, word in last[values.isna()].astype(str).items():
        earlier = above[column].dropna().astype(str)
        if (earlier == word).any():
            return False
        # "Average" may be a label too, but not before the numbers, where a row's name stands.
        if TOTAL.fullmatch(word) or (STATISTIC.fullmatch(word) and column == last.index[0]):
            return True
    totals = values.dropna()
    if len(above) < FEWEST_SUMMED or np.count_nonzero(totals) < 2:
        return False
    return all(
        np.isclose(_numbers(above[c], decimal).sum(), total, ROUNDING, 0) for c, total in totals.items()
    )


def _numbers(cells: pd.Series, decimal: str) -> pd.Series:
    if cells.dtype.kind in "iuf":
        return cells
    return pd.to_numeric(
        cells.astype(str).str.strip().str.replace(decimal, ".", regex=False), errors="coerce"
    )
