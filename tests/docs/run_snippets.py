"""Usage: run_snippets.py PAGE.md. Builds or runs every block of code in a page of the manual.

The script PAGE.sh of this folder runs in an empty folder, after common.sh, with these lines in it:

    @ text                 stands for the one block that holds this text
    # Elsewhere: text      leaves out every block that holds this text; the comment above it says why

A block of Lay that neither names must pass `layc check` by itself. Blocks of output and data need no line.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
NOT_CODE = {"", "text", "csv"}


def script_for(page: Path) -> str:
    fenced = re.findall(r"^ *```(\S*)\n(.*?)^ *```$", page.read_text(), re.DOTALL | re.MULTILINE)
    blocks = [(language, text) for language, text in fenced if language not in NOT_CODE]
    unused = set(blocks)

    def take(part: str, is_unique: bool) -> str:
        found = [block for block in blocks if part in block[1]]
        if not found or (is_unique and len(found) > 1):
            sys.exit(f"{page}: {len(found)} blocks hold {part!r}")
        unused.difference_update(found)
        return found[0][1].rstrip("\n")

    frame = HERE / f"{page.stem}.sh"
    script = frame.read_text() if frame.exists() else ""
    for part in re.findall(r"^# Elsewhere: (.*)", script, re.MULTILINE):
        take(part, is_unique=False)
    script = re.sub(r"^ *@ (.*)", lambda line: take(line[1], is_unique=True), script, flags=re.MULTILINE)
    for language, text in sorted(unused):
        if language != "lay":
            sys.exit(f"{page}: {frame} does not test this block:\n{text}")
        script = f"cat > block.lay <<'END'\n{text}END\nlayc check block.lay\n{script}"
    return (HERE / "common.sh").read_text() + script


def main() -> int:
    script = script_for(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "script.sh").write_text(script)
        environment = os.environ | {"ROOT": str(HERE.parents[1]), "HOME": folder}
        return subprocess.run(["bash", "-euxo", "pipefail", "script.sh"], cwd=folder, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main())
