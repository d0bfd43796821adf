"""The Debian package. What it depends on is read from the binaries, so it is true of wherever it was built."""

import gzip
import hashlib
import os
import re
import shutil
import subprocess
import time
from email.utils import formatdate
from pathlib import Path

from advisor.installation import version
from bundling import icons
from bundling.archives import plain_mode
from bundling.elf import elf_files
from bundling.manual import manual_page
from bundling.names import COMMAND, CREDITS_FILE, LICENCES_FILE, LINUX_FILES

_MAINTAINER = "GPU Advisor project <packages@gpu-advisor.invalid>"
# What no binary's header tells. The catalog's tables are STRICT, and a PDF needs a font.
_UNSEEN = ("libsqlite3-0 (>= 3.37)", "fonts-dejavu-core")
# Debian keeps no list of these two's symbols, so it would ask for the builder's version. Qt was not built against that.
_ANY_VERSION = "libX11-xcb 1 libx11-xcb1\nlibzstd 1 libzstd1\n"
_OPTIONAL_PLUGINS = ("libqgtk3.so",)  # Qt does without it where there is no GTK


def lacking(app: Path) -> list[str]:
    """What this computer needs before it can build the package. A library's package is known only if it is here."""
    if not shutil.which("dpkg-shlibdeps"):
        return ["Debian's dpkg-dev"]
    linked = subprocess.run(["ldd", *_needed_binaries(app)], capture_output=True, text=True, check=False).stdout
    return sorted(set(re.findall(r"(\S+) => not found", linked)) - {path.name for path in app.rglob("*")})


def _needed_binaries(folder: Path) -> list[Path]:
    return [path for path in elf_files(folder) if path.name not in _OPTIONAL_PLUGINS]


def write_deb(app: Path, dist: Path, work: Path) -> Path:
    root = work / "debian" / COMMAND  # where dpkg-shlibdeps looks for a package's own libraries
    _lay_out(app, root)
    files = [path for path in sorted(root.rglob("*")) if path.is_file() and not path.is_symlink()]
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    sums = (f"{hashlib.md5(path.read_bytes()).hexdigest()}  {path.relative_to(root)}\n" for path in files)
    _put(root / "DEBIAN" / "md5sums", "".join(sums))
    control = _template("control").format(
        version=version(),
        architecture=architecture,
        maintainer=_MAINTAINER,
        size_kib=sum(-(-path.stat().st_size // 1024) for path in files),
        depends=", ".join(with_unseen(_linked_packages(root, work))),
    )
    _put(root / "DEBIAN" / "control", control)
    for path in (root, *root.rglob("*")):
        if not path.is_symlink():
            path.chmod(plain_mode(path.stat().st_mode, is_folder=path.is_dir()))
    package = dist / f"{COMMAND}_{version()}_{architecture}.deb"
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, package], check=True)
    return package


def _lay_out(app: Path, root: Path) -> None:
    shutil.copytree(app, root / "usr" / "lib" / COMMAND, symlinks=True)
    (root / "usr" / "bin").mkdir()
    (root / "usr" / "bin" / COMMAND).symlink_to(f"../lib/{COMMAND}/{COMMAND}")
    share = root / "usr" / "share"
    _put(share / "applications" / f"{COMMAND}.desktop", _template(f"{COMMAND}.desktop"))
    theme = share / "icons" / "hicolor"
    _put(theme / "scalable" / "apps" / f"{COMMAND}.svg", icons.svg_path().read_text(encoding="utf-8"))
    for size_px in icons.SIZES_PX:
        (folder := theme / f"{size_px}x{size_px}" / "apps").mkdir(parents=True)
        icons.drawn(size_px).save(folder / f"{COMMAND}.png")
    _put(share / "man" / "man1" / f"{COMMAND}.1.gz", manual_page())
    _put(share / "lintian" / "overrides" / COMMAND, _template("lintian-overrides"))
    docs = share / "doc" / COMMAND
    _put(docs / "copyright", _template("copyright"))
    _put(docs / "changelog.gz", _changelog())
    for name in (LICENCES_FILE, CREDITS_FILE):
        (docs / name).symlink_to(f"../../../lib/{COMMAND}/_internal/{name}")


def _template(name: str) -> str:
    return (LINUX_FILES / name).read_text(encoding="utf-8")


def _put(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode(), mtime=0) if path.suffix == ".gz" else text.encode())


def _changelog() -> str:
    built = formatdate(int(os.environ.get("SOURCE_DATE_EPOCH") or time.time())).replace("-0000", "+0000")
    entry = f"  * Version {version()}. The changes are in the project's Git history."
    return f"{COMMAND} ({version()}) unstable; urgency=medium\n\n{entry}\n\n -- {_MAINTAINER}  {built}\n"


def _linked_packages(root: Path, work: Path) -> list[str]:
    """It fails on a library that is neither in the bundle nor on this computer."""
    _put(work / "debian" / "control", f"Source: {COMMAND}\n\nPackage: {COMMAND}\nArchitecture: any\n")
    _put(work / "debian" / "shlibs.local", _ANY_VERSION)
    binaries = _needed_binaries(root)
    own = {f"-l{path.parent}" for path in binaries if path.name.startswith("lib")}
    command = ["dpkg-shlibdeps", "-O", "--warnings=0", *sorted(own), *(f"-e{path}" for path in binaries)]
    found = subprocess.run(command, cwd=work, stdout=subprocess.PIPE, text=True, check=True).stdout
    return found.strip().removeprefix("shlibs:Depends=").split(", ")


def with_unseen(linked: list[str]) -> list[str]:
    """Where a package is named twice, the higher floor stands."""
    by_name = {need.split()[0]: need for need in linked}
    for need in _UNSEEN:
        name = need.split()[0]
        compare = ["dpkg", "--compare-versions", _floor(by_name.get(name, name)), "le", _floor(need)]
        if subprocess.run(compare, check=False).returncode == 0:
            by_name[name] = need
    return sorted(by_name.values())


def _floor(need: str) -> str:
    return need.partition("(>= ")[2].rstrip(")") or "0"
