"""Plays the same dungeons under each calendar, and writes results/calendar.json."""

import json
from pathlib import Path

import ued

DUNGEONS = {"pretrained": 128, "scripted": 64}


def main() -> None:
    figures = {
        agent: ued.evaluate(agent, "nethack-calendar", episodes=dungeons, progress=True)["summary"]["calendars"]
        for agent, dungeons in DUNGEONS.items()
    }
    (Path(__file__).parent / "results" / "calendar.json").write_text(json.dumps(figures, indent=1) + "\n")


if __name__ == "__main__":
    main()
