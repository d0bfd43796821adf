"""An engine that does as its script says, and changes the stand-in's answers as a real load would."""

import json
import os
import re
import signal
import sys
import time
from pathlib import Path


def report(event, **fields):
    print(json.dumps({"event": event, **fields}), flush=True)


def answer(key, value):
    path = Path(os.environ["STAND_IN"])
    draft = path.with_suffix(".engine")
    draft.write_text(f"{key}={value}\n" + re.sub(rf"(?m)^{key}=.*\n", "", path.read_text()))
    draft.replace(path)


script = json.loads(os.environ["SCRIPT"])
with Path(script["log"]).open("a") as log:
    print(json.dumps({"pid": os.getpid(), "arguments": sys.argv[1:]}), file=log)
if "--hold" in sys.argv:
    if handle := script["handles"][int(sys.argv[sys.argv.index("--place") + 1])]:
        answer(f"{handle}.Memory2", "12288 600 300")
    while True:
        report("holding")
        time.sleep(0.05)
for action, *details in script["actions"]:
    if action == "answer":
        answer(*details)
    elif action == "sleep":
        time.sleep(*details)
    elif action == "print":
        print(*details, flush=True)
    elif action == "crash":
        print("the device was lost", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    elif action == "babble":
        while True:
            print("a driver's chatter", flush=True)
            time.sleep(0.001)
    else:
        report(action, **(details[0] if details else {}))
