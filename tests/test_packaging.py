"""A checkout runs whatever a package leaves out, so the wheel's and the bundle's lists are checked against the tree."""

import ast
import shutil
import tomllib

import pytest
from bundling import __main__ as build
from bundling import contents, deb, icons, licences, manual
from PIL import Image

from tests.conftest import ROOT

SETUPTOOLS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]


def test_every_package_of_the_app_is_shipped():
    packages = {".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "advisor").rglob("*.py")}
    assert packages | {"advisor.db", "advisor.resources"} == set(SETUPTOOLS["packages"])


def test_every_resource_is_shipped():
    folder = ROOT / "resources"
    shipped = {path for pattern in SETUPTOOLS["package-data"]["advisor.resources"] for path in folder.glob(pattern)}
    resources = {path for path in folder.rglob("[!.]*") if path.is_file() and path.suffix not in (".py", ".pyc")}
    assert resources == shipped


def test_every_qt_module_that_the_app_imports_is_bundled():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in (ROOT / "advisor").rglob("*.py"))
    imports = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    used = {node.module for node in imports if node.module.startswith("PySide6.")}
    used |= {f"PySide6.{name.name}" for node in imports if node.module == "PySide6" for name in node.names}
    assert "PySide6.QtWidgets" in used and used - {"PySide6.__version__"} <= set(contents.hidden_imports())


@pytest.mark.parametrize(
    ("system", "name", "kept"),
    [
        ("linux", "PySide6/Qt/lib/libQt6Gui.so.6", True),
        ("linux", "PySide6/Qt/lib/libQt6Quick.so.6", False),
        ("linux", "PySide6/Qt/plugins/platforms/libqwayland.so", True),
        ("linux", "PySide6/Qt/plugins/platforminputcontexts/libqtvirtualkeyboardplugin.so", False),
        ("linux", "gpu_advisor-1.dist-info/direct_url.json", False),
        ("win32", r"PySide6\Qt6Widgets.dll", True),
        ("win32", r"PySide6\QtCore.pyd", True),
        ("win32", r"PySide6\Qt6Network.dll", False),
        ("win32", r"PySide6\opengl32sw.dll", False),
        ("win32", r"PySide6\plugins\platforms\qwindows.dll", True),
        ("win32", r"PySide6\plugins\styles\qmodernwindowsstyle.dll", True),
        ("win32", r"PySide6\plugins\imageformats\qpdf.dll", False),
        ("darwin", "PySide6/Qt/lib/QtDBus.framework/Versions/A/QtDBus", True),
        ("darwin", "PySide6/Qt/lib/QtNetwork.framework/Resources", False),
        ("darwin", "QtNetwork", False),
        ("darwin", "PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
    ],
)
def test_the_bundle_takes_only_the_qt_that_is_used(system, name, kept):
    assert bool(contents.wanted([(name, f"/env/site-packages/{name}", "BINARY")], system)) == kept


def test_linux_takes_no_library_from_the_system_but_python():
    entries = [(name, f"/usr/lib/{name}", "BINARY") for name in ("libstdc++.so.6", "libpython3.11.so.1.0", "libz.so.1")]
    assert contents.wanted(entries, "linux") == [entries[1]]


def test_a_file_of_no_known_owner_stops_the_build(monkeypatch, tmp_path):
    monkeypatch.setattr(licences, "_standard_text", lambda *_: "")
    monkeypatch.setattr(licences, "_bootloader", licences._python)
    monkeypatch.setattr(licences.metadata, "distributions", list)
    with pytest.raises(SystemExit, match=r"No licence is known for .*libstranger"):
        licences.shipped_components([("libstranger.so", str(tmp_path / "libstranger.so"), "BINARY")])


def test_a_download_of_130_mb_fails_the_build(tmp_path):
    with (path := tmp_path / "app.zip").open("wb") as file:
        file.truncate(130_000_000 - 1)
        build.check_sizes([path])
        file.truncate(130_000_000)
    with pytest.raises(SystemExit, match="under 130 MB"):
        build.check_sizes([path])


@pytest.mark.parametrize(("linked", "declared"), [("3.7.15", "3.37"), ("3.45.1", "3.45.1")])
def test_the_deb_asks_for_the_newer_of_two_floors(linked, declared):
    if not shutil.which("dpkg"):
        pytest.skip("versions are compared by dpkg")
    needs = deb.with_unseen([f"libsqlite3-0 (>= {linked})", "libc6 (>= 2.35)"])
    assert needs == ["fonts-dejavu-core", "libc6 (>= 2.35)", f"libsqlite3-0 (>= {declared})"]


def test_the_icons_of_windows_and_macos_are_drawn(tmp_path):
    with Image.open(icons.write_ico(tmp_path)) as ico, Image.open(icons.write_icns(tmp_path)) as icns:
        assert {width for width, _ in ico.info["sizes"]} == set(icons.SIZES_PX)
        assert ico.getbbox() == (0, 0, 256, 256) and ico.getpixel((0, 0))[3] == 0
        assert icns.getbbox() == (100, 100, 924, 924)


def test_the_man_page_names_the_commands():
    assert {".B recommend", ".B prices", ".B selftest"} <= set(manual.manual_page().splitlines())
