"""Holds the C sources to the layers of docs/design.md. Takes the checkout's folder, and prints each fault."""

import re
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePosixPath
from typing import Iterator, NamedTuple, Optional

# What each top folder may include beside itself: whole folders, which end in a slash, or single headers.
MAY_USE = {
    "base": (),
    "policy": ("base/",),
    "tracer": ("base/", "policy/"),
    "store": ("base/", "policy/"),
    "supervisor": ("base/", "policy/", "store/", "tracer/backend.h"),
    "app": ("base/", "policy/", "store/", "supervisor/"),
}

# The folders of app/ that front ends share. Every other one is a front end.
SHARED_BY_FRONT_ENDS = {"actions", "options"}

# These return data, and leave the words to the layers above.
SILENT = {"policy", "store"}
OUTPUT_HEADER = "base/output.h"

# No top folder may hold more than one in so many of the lines.
LARGEST_SHARE = 3

INCLUDE = re.compile(r'\s*#\s*include\s*(?:"([^"]+)"|<([^>]+)>)')


class Include(NamedTuple):
    source: PurePosixPath
    line: int
    header: PurePosixPath

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: includes {self.header}"


def read_sources(top: Path) -> dict[PurePosixPath, list[str]]:
    paths = [path for folder in MAY_USE for path in sorted((top / folder).rglob("*.[ch]"))]
    return {PurePosixPath(path.relative_to(top)): path.read_text().splitlines() for path in paths}


def find_includes(sources: dict[PurePosixPath, list[str]]) -> Iterator[Include]:
    for source, lines in sources.items():
        for number, line in enumerate(lines, 1):
            found = INCLUDE.match(line)
            if found and (found[1] or PurePosixPath(found[2]) in sources):
                yield Include(source, number, PurePosixPath(found[1] or found[2]))


def front_end_of(path: PurePosixPath) -> Optional[str]:
    if path.parts[0] == "app" and len(path.parts) > 2 and path.parts[1] not in SHARED_BY_FRONT_ENDS:
        return path.parts[1]
    return None


def objection(include: Include, sources: dict[PurePosixPath, list[str]]) -> Optional[str]:
    layer, header = include.source.parts[0], str(include.header)
    if include.header not in sources:
        return "name a header of the project by its whole path from the top"
    if not header.startswith((f"{layer}/", *MAY_USE[layer])):
        return f"{layer}/ may use {', '.join(MAY_USE[layer]) or 'no other folder'}"
    if layer in SILENT and header == OUTPUT_HEADER:
        return f"{layer}/ returns data, and prints nothing"
    user, used = front_end_of(include.source), front_end_of(include.header)
    if user and used and user != used:
        return "front ends do not include each other"
    return None


def find_cycle(includes: list[Include]) -> Optional[str]:
    edges: dict[PurePosixPath, dict[PurePosixPath, Include]] = defaultdict(dict)
    for include in includes:
        if include.source.parent != include.header.parent:
            edges[include.source.parent].setdefault(include.header.parent, include)
    try:
        TopologicalSorter(edges).prepare()
    except CycleError as error:
        folders = error.args[1]
        steps = "".join(f"\n  {edges[user][used]}" for used, user in zip(folders, folders[1:]))
        return f"these folders include each other:{steps}"
    return None


def find_faults(top: Path) -> Iterator[str]:
    sources = read_sources(top)
    includes = list(find_includes(sources))
    for include in includes:
        why = objection(include, sources)
        if why:
            yield f"{include}: {why}"
    cycle = find_cycle(includes)
    if cycle:
        yield cycle
    total = sum(map(len, sources.values()))
    for folder in MAY_USE:
        count = sum(len(lines) for path, lines in sources.items() if path.parts[0] == folder)
        if count * LARGEST_SHARE > total:
            yield f"{folder}/ holds {count} of the {total} lines of C, which is over a third"


def main() -> int:
    faults = list(find_faults(Path(sys.argv[1])))
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
