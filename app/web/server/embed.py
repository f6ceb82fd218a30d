"""Writes the table of assets.h. Takes the C file to write, and the files of the page."""

import sys
from pathlib import Path

TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}


def main() -> None:
    arrays, rows = [], []
    for number, file in enumerate(map(Path, sys.argv[2:])):
        path = "/" if file.name == "index.html" else f"/{file.name}"
        arrays.append(f"static const unsigned char file_{number}[] = {{ {','.join(map(str, file.read_bytes()))} }};")
        rows.append(f'    {{ "{path}", "{TYPES[file.suffix]}", file_{number}, sizeof(file_{number}) }},')
    head = '#include "app/web/server/assets.h"'
    lines = [head, *arrays, "const struct asset assets[] = {", *rows, "    { 0 },", "};", ""]
    Path(sys.argv[1]).write_text("\n".join(lines))


if __name__ == "__main__":
    main()
