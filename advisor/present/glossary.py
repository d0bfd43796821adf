"""The jargon, in plain words."""

import re
from functools import cache
from typing import NamedTuple


class Term(NamedTuple):
    name: str
    meaning: str
    spelled: str = ""  # a pattern, where the name is not how it appears


TERMS = (
    Term("Activations", "The values that each layer works out. They take more memory with a larger batch or context."),
    Term("Batch", "The number of examples, or chats, that are processed at once. More take more memory.", "batch(es)?"),
    Term("Best value", "The lowest total cost for each unit of work. It may cost more in all than the cheapest."),
    Term("Break-even", "The time, or the amount of use, at which buying and renting have cost the same."),
    Term("Checkpointing", "Recomputing activations instead of storing them. It saves memory and costs some speed."),
    Term("Chunked loss", "Scoring the text a piece at a time, so that the logits are never all in memory.", "chunked"),
    Term("Commitment", "A lower rent in return for paying for a whole term, used or not.", "commit(ment|ted)"),
    Term("config.json", "The small file beside a model's weights that describes its architecture."),
    Term("Context", "The length of text that the model can see at once, in tokens."),
    Term("ECC", "Memory that corrects its own errors. Most server and workstation cards have it."),
    Term("Egress", "What a cloud provider charges for the data that you take out."),
    Term("Fastest for the price", "No other option that could be advised is both cheaper and faster."),
    Term("Fine-tuning", "Training an existing model a little further, on your own data.", "fine-tun(e|ing)"),
    Term("Fragmentation", "GPU memory that is reserved for the work, but is lost in the gaps between its tensors."),
    Term("GiB", 'The unit of memory. A card that is sold as "24 GB" has 24 GiB.'),
    Term("Gradients", "The numbers that say how each trained weight should change."),
    Term("Horizon", "The period that the costs are counted over. A card that you buy is counted as sold at its end."),
    Term("Inference", "Using a trained model, rather than training it."),
    Term("KV cache", "The keys and values that a language model stores for the text so far. It grows with the text."),
    Term("Logits", "The model's score for every token that could come next."),
    Term("LoRA", "Fine-tuning that freezes the model and trains small adapters. The rank sets their size."),
    Term("Marketplace", "A provider whose machines belong to other people, who set their own prices."),
    Term(
        "Memory bandwidth", "How fast the GPU reads its own memory. It sets the speed of generating text.", "bandwidth"
    ),
    Term(
        "Not advised", "The option could work, but has a drawback. It is recommended only if you allow that drawback."
    ),
    Term("NVLink", "NVIDIA's direct link between GPUs, which is faster than PCIe."),
    Term("Offload", "Keeping part of a model in system RAM. It saves VRAM and costs speed.", r"offload\w*"),
    Term("Optimizer", "The method that updates the weights in training. Its state takes memory.", "optimizer|adamw"),
    Term("PCIe", "The slot that a card sits in, and its link to the computer."),
    Term(
        "Precision",
        "The number of bits in each of a model's numbers. Fewer bits need less memory, and may cost some quality.",
        "precision|fp(32|16|8)|bf16|tf32|int8",
    ),
    Term("PUE", "Power usage effectiveness: a data centre's total power, with cooling, per watt that its servers use."),
    Term("QLoRA", "LoRA on a model that is stored in 4 bits. It needs the least memory, and is slower."),
    Term(
        "Quantisation",
        "Storing a model's weights in fewer bits. Q4_K_M, for example, uses about 5 bits for each.",
        r"quantis\w+|q\d_\w+|mxfp4|nf4",
    ),
    Term("Resale", "What the hardware should sell for at the end, less the cost of selling it."),
    Term(
        "Runtime", "The program that runs the model, such as llama.cpp. Its overhead is the memory that it uses itself."
    ),
    Term("Sharding", "Spreading a training job over the memory of several GPUs.", r"shard\w+|zero-\d|fsdp\d?"),
    Term(
        "Simulated cases",
        "The costs are worked out many times, with prices, speeds and usage drawn from their likely ranges.",
        "of cases|simulated cases?|cases? drawn|too close to call",
    ),
    Term("Speed per watt", "The speed divided by the card's rated power. More is better."),
    Term("Spot", "A cheaper rental that the provider can take back at any time."),
    Term("Tensor cores", "The parts of a GPU that multiply matrices quickly, at 16 bits or fewer."),
    Term("TFLOPS", "Trillions of operations a second. The advertised figure is a peak that real work does not reach."),
    Term("Throughput", "The work that is done in a second, for all users together."),
    Term(
        "Time to first token",
        "The wait while a language model reads your prompt, before it starts to answer.",
        "first (token|word)",
    ),
    Term("Token", "A word, or a piece of one. Language models read and write text as tokens.", "tokens?"),
    Term(
        "Toss-up",
        "The advice is a toss-up if it wins in under 60% of simulated cases, leaning from 60%, and clear from 80%.",
        "toss-up|leaning",
    ),
    Term("Up front", "What you pay on the first day: the cards, anything that they need, and tax."),
    Term("Utilization", "The share of all hours, day and night, in which the GPU is in use."),
    Term("VRAM", "The GPU's own memory. The model and its working data must fit in it."),
    Term("Walk-away price", "The most that a card is worth to you. Above it, another option is better.", "walk.away"),
    Term("Weights", "The numbers that a model consists of. A 7B model has 7 billion of them."),
)


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(rf"\b({term.spelled or re.escape(term.name)})\b", re.IGNORECASE) for term in TERMS]


def terms_in(text: str) -> list[Term]:
    """In the order in which they appear."""
    words = " ".join(text.split())
    found = ((pattern.search(words), term) for pattern, term in zip(_patterns(), TERMS, strict=True))
    return [term for _, term in sorted((match.start(), term) for match, term in found if match)]
