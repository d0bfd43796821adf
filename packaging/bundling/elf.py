"""Linux's native files in the bundle."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path


def elf_files(folder: Path) -> list[Path]:
    def is_elf(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    return [path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink() and is_elf(path)]


def tidy(app: Path) -> None:
    """Takes out what Python's own files keep of the computer that compiled them: symbols, and its library folder."""
    patchelf = shutil.which("patchelf", path=os.pathsep.join([sysconfig.get_path("scripts"), os.defpath])) or "patchelf"
    for path in elf_files(app / "_internal"):
        # Not the wheels' files: they have been patched once already, and strip can then break them.
        if path.name.startswith("libpython") or path.parent.name == "lib-dynload":
            subprocess.run(["strip", "--strip-unneeded", "--remove-section=.comment", path], check=True)
            subprocess.run([patchelf, "--remove-rpath", path], check=True)
        path.chmod(0o644)
