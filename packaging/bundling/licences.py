"""Whose software the bundle holds, worked out from the files that went into it. A file of no known owner stops it."""

import platform
import re
import ssl
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata, resources
from itertools import takewhile
from pathlib import Path

from advisor.components import Component, described, licence_text
from advisor.installation import DISTRIBUTION
from bundling.names import PACKAGING, Entry

_NOTICE_FILE = re.compile(r"licen[cs]e|legal code", re.IGNORECASE)
_MICROSOFT_RUNTIME = re.compile(r"(vcruntime|msvcp|concrt)\d+.*\.dll", re.IGNORECASE)


def shipped_components(entries: Iterable[Entry]) -> list[Component]:
    sources = {Path(source).resolve() for _, source, kind in entries if kind != "SYMLINK" and source not in (None, "-")}
    names = {path.name for path in sources}
    found = [_python(), _bootloader(), _qt(), _wgpu_native(), *_libraries(sources)]
    for distribution in {each.name: each for each in metadata.distributions()}.values():
        files = sources & {Path(str(file.locate())).resolve() for file in distribution.files or ()}
        sources -= files
        if files and distribution.name not in (DISTRIBUTION, "pyinstaller"):
            found.append(_package(distribution, files, names))
    if strangers := sorted(str(path) for path in sources if not _is_accounted_for(path)):
        sys.exit(f"No licence is known for {', '.join(strangers)}. See packaging/bundling/licences.py.")
    return sorted(found, key=lambda component: component.name.casefold())


def _is_accounted_for(path: Path) -> bool:
    """As Python's, the project's or Microsoft's. Many a Python lies in /usr, so that it does says little."""
    homes = [Path(sysconfig.get_path("stdlib")), PACKAGING, *[Path(sys.base_prefix)] * (sys.platform != "linux")]
    inside = "site-packages" not in path.parts and any(path.is_relative_to(home.resolve()) for home in homes)
    return inside or path.name.startswith(("libpython", "base_library")) or bool(_MICROSOFT_RUNTIME.match(path.name))


def _standard_text(*ids: str) -> str:
    folder = resources.files("spdx") / "data"
    return "\n\n".join((folder / f"{name}.txt").read_text(encoding="utf-8").strip() for name in ids)


def _lgpl_text(what: str, source_url: str) -> str:
    return (
        f"Copyright (C) The Qt Company Ltd. and other contributors.\n\n"
        f"{what} is used unchanged under the GNU Lesser General Public License, version 3, which follows with the "
        f"General Public License that it builds on. Its source is at {source_url}. Its libraries are separate files "
        f"in this app's folder, and you may replace them with your own build.\n\n"
    ) + _standard_text("LGPL-3.0", "GPL-3.0")


def _package(distribution: metadata.Distribution, files: set[Path], shipped_names: set[str]) -> Component:
    component = described(distribution)
    if distribution.name.lower().startswith(("pyside6", "shiboken6")):
        text = _lgpl_text("Qt for Python", "https://code.qt.io/cgit/pyside/pyside-setup.git/")
        return component._replace(licence="LGPL-3.0-only", text=text)
    if distribution.name == "pyinstaller-hooks-contrib":  # only its run-time hooks are shipped
        return component._replace(licence="Apache-2.0")
    texts = [licence_text(distribution) or _heading_comment(files)]
    if not texts[0]:
        sys.exit(f"{distribution.name} has no licence text. See packaging/bundling/licences.py.")
    # Such as those of pyqtgraph's colour maps.
    notices = (path for path in sorted(files) if path.suffix == ".txt" and _NOTICE_FILE.search(path.name))
    texts += [f"[{path.name}]\n\n{path.read_text(encoding='utf-8', errors='replace')}" for path in notices]
    if distribution.name == "numpy" and any(name.startswith("libquadmath") for name in shipped_names):
        texts.append(f"[libquadmath]\n\n{_standard_text('LGPL-2.1')}")  # NumPy's own text only names it
    return component._replace(text="\n\n".join(texts))


def _heading_comment(files: set[Path]) -> str:
    """nvidia-ml-py has its licence only at the top of its module."""
    for path in sorted(path for path in files if path.suffix == ".py"):
        lines = takewhile(lambda line: line.startswith("#"), path.read_text(encoding="utf-8").splitlines())
        if "Copyright" in (text := "\n".join(line.lstrip("#").removeprefix(" ") for line in lines)):
            return text.strip()
    return ""


def _python() -> Component:
    places = (Path(folder) / "LICENSE.txt" for folder in (sysconfig.get_path("stdlib"), sys.base_prefix))
    if (path := next(filter(Path.is_file, places), None)) is None:
        sys.exit("This Python has no LICENSE.txt, so it cannot be bundled. Build with another.")
    series = ".".join(platform.python_version_tuple()[:2])
    others = f"The software that Python incorporates is listed at https://docs.python.org/{series}/license.html."
    text = f"{path.read_text(encoding='utf-8')}\n{others}"
    return Component("Python", platform.python_version(), "PSF-2.0", "https://www.python.org", text)


def _bootloader() -> Component:
    licence = "GPL-2.0-or-later WITH Bootloader-exception AND Apache-2.0"
    return described(metadata.distribution("pyinstaller"))._replace(name="PyInstaller's bootloader", licence=licence)


def _qt() -> Component:
    from PySide6.QtCore import qVersion

    series = qVersion().rpartition(".")[0]
    others = f"The third-party code inside Qt is listed at https://doc.qt.io/qt-{series}/licenses-used-in-qt.html."
    text = f"{others}\n\n{_lgpl_text('Qt', 'https://code.qt.io/')}"
    return Component("Qt", qVersion(), "LGPL-3.0-only", "https://www.qt.io", text)


def _wgpu_native() -> Component:
    from wgpu.backends.wgpu_native import __version__

    text = (
        "By the gfx-rs developers, who offer it under the MIT licence or the Apache licence that follows. "
        f"The Rust libraries inside it are listed in its Cargo.lock.\n\n{_standard_text('Apache-2.0')}"
    )
    return Component("wgpu-native", __version__, "MIT OR Apache-2.0", "https://github.com/gfx-rs/wgpu-native", text)


def _libraries(sources: set[Path]) -> Iterator[Component]:
    """Those that come with Qt or Python on only some systems."""

    def shipped(pattern: str) -> Path | None:
        return next((path for path in sorted(sources) if re.match(pattern, path.name, re.IGNORECASE)), None)

    if icu := shipped(r"libicudata\.so\.\d"):
        notice = re.search(rb"Copyright \(C\) [ -~]+", icu.read_bytes())  # its data begins with it
        text = f"{notice[0].decode().strip() if notice else ''}\n\n{_standard_text('ICU')}"
        yield Component("ICU", icu.suffix[1:], "Unicode and ICU licences", "https://icu.unicode.org", text)
    if shipped(r"libcrypto[.-]"):
        version = ssl.OPENSSL_VERSION.split()[1]
        text = _standard_text(licence := "OpenSSL" if version.startswith("1.") else "Apache-2.0")
        yield Component("OpenSSL", version, licence, "https://www.openssl.org", text)
    if shipped(_MICROSOFT_RUNTIME.pattern):
        text = "Copyright (C) Microsoft Corporation. It comes with Python and Qt, and Python's text has its conditions."
        yield Component("Microsoft Visual C++ runtime", "", "Microsoft's distributable code", "", text)
