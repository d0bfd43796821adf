"""The commands that give one estimate, or say how good the estimates are. Explanations load only on request."""

from typing import Any

import click

from advisor import api
from advisor.api import about_workload, can_split, current_catalog
from advisor.cli import flags, screens
from advisor.cli.layout import print_json, print_lines, print_sheets, sheet_lines
from advisor.inputs.fields import GPU_COUNT
from advisor.present import as_json as js
from advisor.present.messages import say
from advisor.present.work import described
from advisor.text import figure


@click.command(short_help="Estimate the VRAM that a workload needs.")
@click.option("--gpu", help='Say what fits on this GPU, such as "RTX 3060 12GB".')
@click.option("--count", metavar="N", help="How many GPUs the model may be spread over.")
@flags.flags(*flags.WORKLOAD, flags.DOWNLOAD, flags.EXPLAIN, flags.JSON)
def memory(gpu: str | None, count: str | None, download: bool, explain: bool, as_json: bool, **values: Any) -> None:
    """Estimate the GPU memory (VRAM) that a workload needs, part by part, and say whether it fits on a card."""
    gpus = api.named_gpus(gpu, count) if gpu is not None else None
    number = gpus.count if gpus else int(GPU_COUNT.parse(1 if count is None else count))
    needs, catalog = flags.read_needs(flags.answers(values), download), current_catalog()
    workload, need = api.workload(needs), api.memory(needs, number)
    notes, fit, about_fit = list(map(say, about_workload(workload))), {}, []
    if number > 1 and not can_split(workload):
        notes.append("This kind of work is not spread over GPUs, so each needs all of it.")
    elif number > 1:
        notes.append(
            f"The model is spread over the GPUs. On a single GPU it needs {figure(api.memory(needs).total_gib)} GiB."
        )
    if gpus:
        from advisor.present.room import room_json, room_sentences

        room = api.room_on(needs, gpus)
        fit, about_fit = {"fit": room_json(room, gpus, workload)}, list(room_sentences(room, gpus, workload))
        notes = [*map(say, api.room_notes(needs, gpus, room)), *notes]
    if as_json:
        print_json(
            {**js.memory_json(need, catalog.sources), "workload": js.workload_json(workload), "notes": notes} | fit
        )
        return
    print_lines(screens.memory(workload, need, number, [*about_fit, *notes], catalog.sources))
    if explain:
        from advisor.present.explain import of_memory

        print_sheets([of_memory(workload, number)])


@click.command()
@click.option("--gpu", required=True, help='The GPU, such as "RTX 4090".')
@click.option("--count", default="1", metavar="N", help="The number of GPUs.")
@flags.flags(*flags.WORKLOAD, flags.DOWNLOAD, flags.EXPLAIN, flags.JSON)
def speed(gpu: str, count: str, download: bool, explain: bool, as_json: bool, **values: Any) -> None:
    """Estimate how fast a GPU runs a workload."""
    needs, catalog = flags.read_needs(flags.answers(values), download), current_catalog()
    workload = api.workload(needs)
    speeds = {"speed": api.speed(needs, gpu, count)}
    if workload.generates_text:
        speeds["prompt_speed"] = api.speed(needs, gpu, count, prompt=True)
    card = catalog.gpu_names.find(gpu, "gpu")
    number = api.gpu_count(card, count)
    notes = [*map(say, api.speed_notes(needs, card, number)), *map(say, about_workload(workload))]
    if as_json:
        estimates = {key: js.estimate_json(estimate, catalog.sources) for key, estimate in speeds.items()}
        print_json({"gpu": card.name, **estimates, "workload": js.workload_json(workload), "notes": notes})
        return
    title = f"Estimated speed of {'the' if number == 1 else f'{number} ×'} {card.name} on {described(workload)}"
    print_lines(screens.speed(title, speeds, notes, catalog.sources))
    if explain:
        from advisor.present.explain import of_speed

        print_sheets(of_speed(workload, card, number, api.is_split(workload, card, number)))


@click.command(short_help="Show how accurate the estimates are.")
@flags.flags(flags.JSON)
def accuracy(as_json: bool) -> None:
    """Show how far the estimates of speed, memory and price are from published figures."""
    from advisor.catalog.evidence import bundled_evidence
    from advisor.present.explain import of_accuracy

    if as_json:
        print_json(bundled_evidence().accuracy)
    else:
        print_lines(sheet_lines(of_accuracy()))
