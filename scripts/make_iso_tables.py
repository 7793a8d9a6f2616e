"""Write sitemap_guard/rules/iso.py from the JSON files of Debian's iso-codes package."""

import json
import sys
import textwrap
from pathlib import Path

TABLES = {
    "LANGUAGES": ("639-2", "alpha_2"),
    "SCRIPTS": ("15924", "alpha_4"),
    "REGIONS": ("3166-1", "alpha_2"),
}


def table(folder: Path, name: str, standard: str, field: str) -> str:
    rows = json.loads((folder / f"iso_{standard}.json").read_text("utf-8"))[standard]
    codes = " ".join(sorted(row[field].lower() for row in rows if field in row))
    lines = textwrap.indent(textwrap.fill(codes, 96), "    ")
    return f'{name} = frozenset(\n    """\n{lines}\n    """.split()\n)\n'


def main() -> None:
    folder = Path(sys.argv[1] if sys.argv[1:] else "/usr/share/iso-codes/json")
    heading = '"""ISO 639-1, 15924 and 3166-1 codes. Written by scripts/make_iso_tables.py."""\n'
    tables = [table(folder, name, *source) for name, source in TABLES.items()]
    target = Path(__file__).parent.parent / "sitemap_guard/rules/iso.py"
    target.write_text("\n".join([heading, *tables]), "utf-8")


if __name__ == "__main__":
    main()
