"""Freezes the app, packs it into dist/, and fails if a download is too large."""

import shutil
import subprocess
import sys
from pathlib import Path

from bundling import archives, deb, elf
from bundling.names import COMMAND, LINUX_FILES, PACKAGING, ROOT, TITLE

MOST_MB = 130


def freeze(work: Path) -> Path:
    places = ["--distpath", str(work / "frozen"), "--workpath", str(work)]
    command = [sys.executable, "-P", "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN", *places]
    subprocess.run([*command, str(PACKAGING / f"{COMMAND}.spec")], check=True)
    return work / "frozen" / (f"{TITLE}.app" if sys.platform == "darwin" else COMMAND)


def pack(app: Path, dist: Path, work: Path) -> list[Path]:
    if sys.platform == "win32":
        return [archives.write_zip(app, dist)]
    if sys.platform == "darwin":
        return [archives.write_dmg(app, dist, work)]
    elf.tidy(app)
    shutil.copyfile(LINUX_FILES / "qt.conf", app / "qt.conf")
    if lacking := deb.lacking(app):
        print(f"No .deb is built, as that needs {', '.join(lacking)}: see docs/install.md.", file=sys.stderr)
        return [archives.write_tar(app, dist)]
    return [deb.write_deb(app, dist, work), archives.write_tar(app, dist)]  # the archive adds files to `app`


def check_sizes(downloads: list[Path]) -> None:
    sizes_mb = {path: path.stat().st_size / 1e6 for path in downloads}
    for path, size_mb in sizes_mb.items():
        print(f"{size_mb:6.1f} MB  {path}")
    if over := [path.name for path, size_mb in sizes_mb.items() if size_mb >= MOST_MB]:
        sys.exit(f"A download must be under {MOST_MB} MB, and this is not: {', '.join(over)}.")


def main() -> None:
    work, dist = ROOT / "build" / "bundle", ROOT / "dist"
    shutil.rmtree(work, ignore_errors=True)
    dist.mkdir(exist_ok=True)
    for old in (path for suffix in ("deb", "dmg", "zip", "tar.gz") for path in dist.glob(f"{COMMAND}[-_]*.{suffix}")):
        old.unlink()  # or a failed build would leave the last one's to be tested
    try:
        check_sizes(pack(freeze(work), dist, work))
    except subprocess.CalledProcessError as error:
        sys.exit(f"The build failed: {error.cmd[0]} ended with status {error.returncode}, as it says above.")
    except FileNotFoundError as error:
        sys.exit(f"The build failed: {error.filename} is not there. docs/install.md lists what it needs.")


if __name__ == "__main__":
    main()
