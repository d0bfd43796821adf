"""What a child process tells its parent: one JSON object a line, with an `event` key."""

import json
from contextlib import suppress
from typing import Any

Message = dict[str, Any]


def report(event: str, **fields: object) -> None:
    """The child's side. If the parent has gone this raises, which ends the child and frees the GPU."""
    # A driver may have left half a line of its own on the stream.
    print("\n" + json.dumps({"event": event, **fields}), flush=True)


def as_message(line: str) -> Message | None:
    with suppress(ValueError):  # cut short by a crash
        return json.loads(line) if line.startswith('{"event"') else None
    return None
