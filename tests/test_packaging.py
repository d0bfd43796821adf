"""A checkout runs whatever the wheel leaves out, so the wheel's lists are checked against the tree."""

import tomllib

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
