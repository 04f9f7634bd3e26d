"""Checks that a Python package's imports run one way.

Usage: python3 imports.py PACKAGE_FOLDER FOLDER...

The FOLDERs are the subpackages from lowest to highest, such as `importers/madx`; `.` stands for the
modules at the package's top. A module may import from its own folder and from lower ones, and no
modules may form a circle. Imports inside functions and under TYPE_CHECKING count. `__main__.py` is
the program's entry point, so it may import from any folder.

Each breach is one line that starts with the file's path and a colon. The exit status is 1 if there
is any.
"""

import ast
import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path

Name = tuple[str, ...]  # A module's dotted name, as its parts.
Graph = dict[Path, list[Path]]  # The files that each file imports.


def find_modules(package: Path) -> dict[Name, Path]:
    """Return the file of each module. That of a package is its `__init__.py`."""
    modules = {}
    for path in sorted(package.rglob("*.py")):
        parts = (package.resolve().name, *path.relative_to(package).with_suffix("").parts)
        modules[parts[:-1] if parts[-1] == "__init__" else parts] = path
    return modules


def imported_names(module: Name, path: Path) -> Iterator[Name]:
    """Yield the absolute name of all that a file imports: modules, and names within them."""
    package = module if path.name == "__init__.py" else module[:-1]
    for node in ast.walk(ast.parse(path.read_bytes(), str(path))):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else ()
            middle = node.module.split(".") if node.module else []
            yield from ((*start, *middle, alias.name) for alias in node.names)


def read_graph(package: Path) -> Graph:
    """Return the imports within the package."""
    modules, graph = find_modules(package), {}
    for module, path in modules.items():
        files = set()
        for name in imported_names(module, path):
            # A name comes from the module that matches the longest start of it.
            starts = (name[:length] for length in range(len(name), 0, -1))
            files.add(next((modules[start] for start in starts if start in modules), path))
        graph[path] = sorted(files - {path})
    return graph


def breaches_of_order(package: Path, graph: Graph, folders: list[str]) -> Iterator[str]:
    """Yield the files in folders that are not listed, and the imports from higher folders."""
    level = {package / folder: number for number, folder in enumerate(folders)}
    for path, imports in graph.items():
        if path.parent not in level:
            yield f"{path}: its folder {path.parent.relative_to(package)} is not listed"
        elif path.name != "__main__.py":
            for other in imports:
                if level.get(other.parent, -1) > level[path.parent]:
                    yield f"{path}: imports {other.relative_to(package)}, from a higher folder"


def shortest_circle(graph: Graph, start: Path) -> list[Path]:
    """Return the fewest files by which one file imports itself, or none if it does not."""
    chains, seen = deque([[start]]), set()
    while chains:
        chain = chains.popleft()
        for other in graph[chain[-1]]:
            if other == start:
                return chain
            if other not in seen:
                seen.add(other)
                chains.append([*chain, other])
    return []


def circles(package: Path, graph: Graph) -> Iterator[str]:
    """Yield enough circles that each file which is in one is named."""
    named: set[Path] = set()
    for path in graph:
        if path not in named and (circle := shortest_circle(graph, path)):
            named.update(circle)
            steps = " -> ".join(str(each.relative_to(package)) for each in (*circle, path))
            yield f"{path}: is in a circle of imports: {steps}"


def main(arguments: list[str]) -> int:
    """Print the breaches, and return the exit status."""
    if len(arguments) < 2 or not Path(arguments[0]).is_dir():
        print("usage: python3 imports.py PACKAGE_FOLDER FOLDER...", file=sys.stderr)
        return 2
    package, folders = Path(arguments[0]), arguments[1:]
    graph = read_graph(package)
    breaches = [*breaches_of_order(package, graph, folders), *circles(package, graph)]
    for breach in breaches:
        print(breach)
    return 1 if breaches else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
