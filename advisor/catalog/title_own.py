"""The user's own cards in a title. They are kept apart from the catalog's, so that they change no other title."""

from functools import lru_cache
from typing import NamedTuple

from advisor.catalog.gpu_names import GpuNames
from advisor.catalog.records import Gpu
from advisor.catalog.title_match import Match
from advisor.catalog.title_models import Model, find_models
from advisor.catalog.title_text import Word, words_of
from advisor.text import number

_BRANDS = {"nvidia", "amd", "intel", "geforce", "radeon"}
_UNTELLING = {"model", "size", "short_size", "vram", "card", "gpu", "break"}


class Own(NamedTuple):
    gpu: Gpu
    spelling: str  # of its whole name
    model: Model | None  # if its name has one that is known
    marks: frozenset[str]  # the words that set it apart from others of that model
    states_size: bool


@lru_cache(maxsize=8)
def own_and_others(names: GpuNames) -> tuple[tuple[Own, ...], GpuNames]:
    own, others = names.own_and_others()
    return tuple(map(_own, own)), others


def _own(gpu: Gpu) -> Own:
    named = words_of(gpu.name)
    models, words = find_models(named, cut_short=False)
    marks = frozenset(word.text for word in words if word.tag not in _UNTELLING) - _BRANDS
    states_size = any(word.tag in ("size", "short_size") for word in words)
    return Own(gpu, _spelling(named), models[0] if len(models) == 1 else None, marks, states_size)


def _spelling(words: list[Word]) -> str:
    return " ".join(word.text for word in words if word.text not in _BRANDS and word.tag != "break")


def by_whole_name(own: tuple[Own, ...], words: list[Word]) -> Gpu | None:
    """The card whose name is all that the title says, whatever its words would otherwise mean."""
    spelling = _spelling(words) if own else ""
    found = [card.gpu for card in own if spelling and card.spelling == spelling]
    return found[0] if len(found) == 1 else None


def by_unknown_name(own: tuple[Own, ...], words: list[Word]) -> tuple[Gpu, list[Word]] | None:
    """The card that a title with no known model names, and the words with that name made one, tagged "model"."""
    sizes = {word.text for word in words if word.tag == "size"}
    for card in sorted(own, key=lambda card: -len(card.spelling)):
        # One plain word, such as "Gaming", turns up in too many titles.
        if card.model or card.spelling.isalpha() or sizes - {f"{number(card.gpu.memory_gib)}gb"}:
            continue
        length = card.spelling.count(" ") + 1
        for start in range(len(words)):
            for end in range(start + 1, min(start + length, len(words)) + 1):
                is_longer = end < len(words) and words[end].tag in ("suffix", "family")
                if " ".join(word.text for word in words[start:end]) == card.spelling and not is_longer:
                    return card.gpu, [*words[:start], Word("model", card.spelling), *words[end:]]
    return None


def by_model(own: tuple[Own, ...], model: Model, words: list[Word], sizes: frozenset[float], ours: Match) -> Match:
    """The cards of this model that the title names, by their other words or by a size that the catalog lacks."""
    texts = {word.text for word in words}
    fitting = [
        card
        for card in own
        if card.model
        and card.model.name == model.name
        and card.marks <= texts
        and sizes <= {card.gpu.memory_gib}
        and (card.marks or ours.odd_memory or not ours.gpus)
    ]
    named = [card for card in fitting if not any(card.marks < other.marks for other in fitting)]
    if len(named) == 1 and not model.maybe and (sizes or not named[0].states_size):
        return Match((named[0].gpu,), is_sure=True)
    return Match() if ours.gpus else Match(tuple(card.gpu for card in named))
