"""Checks that each VIEW.json has the cells of VIEW.csv or, with --calc, of the spreadsheet VIEW.fods."""
import csv
import json
import math
import pathlib
import sys
import xml.etree.ElementTree as tree

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
CSV_ROUNDING = 1e-8  # a cell has nine digits


def calc_rows(path):
    """Cells are floats where Calc saw a number."""
    for row in tree.parse(path).iter(TABLE + "table-row"):
        cells = []
        for cell in row:
            is_number = cell.get(OFFICE + "value-type") == "float"
            value = float(cell.get(OFFICE + "value")) if is_number else "".join(cell.itertext())
            cells += [value] * int(cell.get(TABLE + "number-columns-repeated", 1))
        yield cells


def letters(text):
    return "".join(filter(str.isalnum, text))


def agrees(expected, found, in_calc):
    if expected is None:
        return found == ""
    if isinstance(expected, str) and isinstance(found, float):
        return set(expected) <= set("0123456789.,")
    if isinstance(expected, str):
        return letters(expected) == letters(found)
    return isinstance(found, float) == in_calc and math.isclose(expected, float(found), rel_tol=CSV_ROUNDING)


def main():
    in_calc = sys.argv[1] == "--calc"
    compared = 0
    for path in map(pathlib.Path, sys.argv[1 + in_calc:]):
        view = json.loads(path.read_text())
        names = [column["name"] for column in view["columns"]]
        if in_calc:
            header, *rows = calc_rows(path.with_suffix(".fods"))
        else:
            with path.with_suffix(".csv").open(newline="", encoding="utf-8") as file:
                header, *rows = csv.reader(file, strict=True)
        assert [letters(name) for name in header] == [letters(name) for name in names], (path, header)
        assert len(rows) == len(view["rows"]), path
        for expected, found in zip(view["rows"], rows):
            assert len(found) == len(names), (path, found)
            for name, cell in zip(names, found):
                assert agrees(expected[name], cell, in_calc), (path, name, expected[name], cell)
                compared += 1
    assert compared > 50, compared


main()
