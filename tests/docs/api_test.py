"""Checks that docs/api.md lists each name of the public headers, with its header, and no other; and that each
call opens a profiling region of its own name.

A name is what a header declares at namespace scope, which clang-format leaves unindented, or a macro.

usage: api_test.py ROOT
"""

import re
import sys
from pathlib import Path

DECLARATION = re.compile(
    r"(?:class|struct|enum class|using|#define) (\w+)"  # a type or a macro
    r"|inline constexpr \S+ (\w+) ="  # a constant
    r"|(?!template|static_assert|/|#|\s)[^(]*[\s&*](\w+)\("  # a function
)
LEAST_NAMES = 100


def declared_in(header: Path) -> set[str]:
    names = set()
    scopes: list[str] = []
    for line in header.read_text().splitlines():
        if opened := re.match(r"namespace (\S+) {", line):
            scopes.append(opened[1])
        elif line.startswith("}  // namespace"):
            scopes.pop()
        elif (found := DECLARATION.match(line)) and "detail" not in "::".join(scopes):
            names.add("::".join([*scopes, found[found.lastindex]]).removeprefix("tessel::"))
    return names


def calls_without_a_region(header: Path) -> list[str]:
    calls = re.findall(r"\b([a-z_]+)\(On&& on,?[^;]*?{\n\s*(.*)", header.read_text())
    return [name for name, first in calls if not re.search(rf'ProfilingRegion region\("tessel::(\w+::)*{name}"', first)]


def listed_in(page: Path) -> set[tuple[str, str]]:
    rows = re.findall(r"^\| (.+?) \| `(\S+\.hpp)` \| \S", page.read_text(), re.MULTILINE)
    return {(name, header) for names, header in rows for name in re.findall(r"`(\S+)`", names)}


def main(root: Path) -> int:
    folder = root / "lib/include/tessel"
    headers = [path.relative_to(folder) for path in folder.rglob("*.hpp")]
    public = [header for header in headers if header.parts[0] != "detail"]
    declared = {(name, header.as_posix()) for header in public for name in declared_in(folder / header)}
    listed = listed_in(root / "docs/api.md")
    for name, header in sorted(declared - listed):
        print(f"docs/api.md lacks {name}, of {header}")
    for name, header in sorted(listed - declared):
        print(f"docs/api.md lists {name}, which {header} does not declare")
    unprofiled = [name for header in public for name in calls_without_a_region(folder / header)]
    for name in unprofiled:
        print(f"{name} does not start with its profiling region")
    print(f"{len(declared)} public names")
    return 0 if declared == listed and not unprofiled and len(declared) >= LEAST_NAMES else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
