"""Checks that the C++ and CMake blocks of the README and the manual come from code that is built with the tests.

A block passes if one source file has all its lines. Comments and white space do not count.

usage: snippets_test.py ROOT
"""

import re
import sys
from pathlib import Path

COMMENTS = {"cpp": "//", "cmake": "#"}
PATTERNS = {"cpp": ["*.cpp", "*.hpp"], "cmake": ["CMakeLists.txt"]}
NEVER_COMPILES = "misuse.cpp"


def code_lines(text: str, language: str) -> list[str]:
    lines = ("".join(line.split(COMMENTS[language])[0].split()) for line in text.splitlines())
    return [line for line in lines if line]


def read_sources(root: Path, language: str) -> dict[Path, set[str]]:
    paths = (p for folder in ("apps", "tests") for pattern in PATTERNS[language] for p in (root / folder).rglob(pattern))
    return {path: set(code_lines(path.read_text(), language)) for path in paths if path.name != NEVER_COMPILES}


def main(root: Path) -> int:
    sources = {language: read_sources(root, language) for language in COMMENTS}
    blocks = 0
    faults = 0
    for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]:
        text = page.read_text()
        for block in re.finditer(r"^```(cpp|cmake)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            blocks += 1
            language = block[1]
            wanted = code_lines(block[2], language)
            nearest, lines = max(sources[language].items(), key=lambda source: len(source[1].intersection(wanted)))
            if missing := [line for line in wanted if line not in lines]:
                faults += 1
                place = text.count("\n", 0, block.start()) + 1
                print(f"{page}:{place}: no source has this block. The nearest, {nearest.relative_to(root)}, lacks:")
                print("".join(f"    {line}\n" for line in missing), end="")
    print(f"{blocks - faults} of {blocks} blocks come from the sources")
    return 1 if faults > 0 or blocks == 0 else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
