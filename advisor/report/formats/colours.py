"""The edge and the tint of a verdict's box."""

STATUS_COLOURS = {
    "info": ("#1d54cf", "#eaf1fe"),
    "pass": ("#0a6b3d", "#e7f5ed"),
    "warn": ("#8a5200", "#fcf3e1"),
    "fail": ("#c0261d", "#fdecea"),
}
