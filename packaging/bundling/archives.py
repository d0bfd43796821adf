"""Packs the frozen app as each system's users expect to download it."""

import platform
import shutil
import subprocess
import tarfile
from pathlib import Path

from advisor.installation import version
from bundling import icons
from bundling.names import COMMAND, CREDITS_FILE, LICENCES_FILE, LINUX_FILES, TITLE


def _name(system: str, suffix: str) -> str:
    return f"{COMMAND}-{version()}-{system}-{platform.machine().lower()}{suffix}"


def _show_notices(source: Path, folder: Path) -> None:
    for name in (LICENCES_FILE, CREDITS_FILE):
        shutil.copy(source / name, folder)


def plain_mode(mode: int, *, is_folder: bool) -> int:
    """Whatever the builder's umask, everyone may read it and only its owner may change it."""
    return 0o755 if is_folder or mode & 0o100 else 0o644


def write_tar(app: Path, dist: Path) -> Path:
    def unowned(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "root", "root"
        member.mode = plain_mode(member.mode, is_folder=member.isdir())
        return member

    _show_notices(app / "_internal", app)
    shutil.copyfile(icons.svg_path(), app / "_internal" / f"{COMMAND}.svg")
    shutil.copyfile(LINUX_FILES / f"{COMMAND}.desktop", app / "_internal" / f"{COMMAND}.desktop")
    shutil.copyfile(LINUX_FILES / "README.txt", app / "README.txt")
    shutil.copyfile(LINUX_FILES / "add-to-menu", app / "add-to-menu").chmod(0o755)
    path = dist / _name("linux", ".tar.gz")
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(app, COMMAND, filter=unowned)
    return path


def write_zip(app: Path, dist: Path) -> Path:
    _show_notices(app / "_internal", app)
    return Path(shutil.make_archive(str(dist / _name("windows", "")), "zip", app.parent, app.name))


def write_dmg(app: Path, dist: Path, work: Path) -> Path:
    volume, path = work / "volume", dist / _name("macos", ".dmg")
    volume.mkdir()
    subprocess.run(["ditto", app, volume / app.name], check=True)  # it keeps the links and the signature
    (volume / "Applications").symlink_to("/Applications")
    _show_notices(app / "Contents" / "Resources", volume)
    subprocess.run(["hdiutil", "create", "-volname", TITLE, "-srcfolder", volume, "-format", "ULFO", path], check=True)
    return path
