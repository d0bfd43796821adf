"""Whole computers, by the names that people call them."""

from advisor.catalog.gpu_names import split_name
from advisor.catalog.load import Catalog
from advisor.catalog.records import Gpu, System
from advisor.errors import InputError, quoted

_MAKERS = frozenset(("apple", "nvidia", "amd", "a", "the"))


def find_gpu_or_computers(catalog: Catalog, name: str, field: str) -> Gpu | list[System]:
    """A name such as "Mac Studio" can stand for several computers. One that names only their chip is the GPU's."""
    typed = split_name(name)
    words, family = typed.words - _MAKERS, []
    for system in catalog.systems:
        has, of_chip = split_name(system.name).words, split_name(catalog.gpus[system.gpu_id].name).words
        product = split_name(system.name.partition(" Ryzen")[0]).words - of_chip
        if words <= has | of_chip and any(not word.isdigit() and word != "gpu" for word in words & product):
            family.append(system)
    if sized := [one for one in family if typed.memory_gib in (None, one.memory_gib)]:
        return sized
    if family:
        raise InputError(field, f"{quoted(name)} has no price here. These do: {', '.join(s.name for s in family)}.")
    return catalog.gpu_names.find(name, field)
