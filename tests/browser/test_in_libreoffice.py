"""The CSV report in a real spreadsheet. Needs `soffice` on PATH."""

import subprocess
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
from documents import HOME, document, entry

import sitemap_guard
from sitemap_guard.report.csv import render

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
VALUES = ["=1+1", "+1+1", "-1+1", "@SUM(1)", "a;=1+1;", 'a","=1+1', "a\t=1+1", "a\n=1+1"]


@pytest.mark.parametrize("separators", [",", ",;\t", ";"])
def test_reads_cyrillic_and_no_formula(project, tmp_path, separators):
    dated = [
        entry(quote(f"/чай-{number}/"), f"<lastmod>{value}</lastmod>")
        for number, value in enumerate(VALUES)
    ]
    project.write(document(*dated))
    # The last line shows that this import does evaluate formulas.
    project.write({"report.csv": "\n".join([*render(sitemap_guard.check()), "=2+2\n"])})
    codes = "/".join(str(ord(each)) for each in separators)
    subprocess.run(
        [
            "soffice",
            f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}",
            "--headless",
            f"--infilter=CSV:{codes},34",  # no character set: the file must show its own
            "--convert-to",
            "fods",
            "report.csv",
        ],
        check=True,
    )
    cells = list(ElementTree.parse("report.fods").iter(f"{TABLE}table-cell"))
    formulas = [cell.get(f"{TABLE}formula") for cell in cells]
    assert list(filter(None, formulas)) == ["of:=2+2"]
    texts = ["".join(cell.itertext()).strip() for cell in cells]
    if "," in separators:
        assert [text for text in texts if "чай" in text] == [
            f"{HOME}/чай-{number}/" for number in range(len(VALUES))
        ]
