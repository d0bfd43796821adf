"""The examples that ship with the app."""

from advisor.inputs.examples import PEOPLE, example_groups, example_path, example_plans
from tests.helpers import ask


def test_every_file_is_in_one_group():
    grouped = [name for plans in example_groups().values() for name in plans]
    assert grouped == list(example_plans())
    assert sorted(grouped) == sorted(path.stem for path in example_path("lab").parent.glob("*.toml"))


def test_the_first_examples_are_a_keep_a_purchase_and_a_rental():
    first = list(example_groups()[PEOPLE].values())[:3]
    assert [ask(**plan).sureness.way for plan in first] == ["keep", "buy", "rent"]
