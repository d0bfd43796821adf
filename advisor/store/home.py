"""Where the user's own files are. Advice looks here on every run, so this imports little."""

import os
from pathlib import Path


def results_folder() -> Path:
    if home := os.environ.get("GPU_ADVISOR_HOME"):
        return Path(home).expanduser() / "self-tests"
    from platformdirs import user_data_path

    return user_data_path("gpu-advisor", appauthor=False) / "self-tests"


def kept_paths(card_id: str = "*") -> list[Path]:
    """Newest first. A name is the time in UTC, the catalog's id of the card, and the engine."""
    try:
        return sorted(results_folder().glob(f"*_{card_id}_*.json"), reverse=True)
    except OSError:
        return []
