"""Does a clone that has only seen plain days fail when the game announces a full moon?

It clones `scripted` from MiniHack games on plain days, with the message line on, and tests the clone on NetHack under
each calendar. It then does the same with the calendar randomised in the demonstrations. Run it again to go on.

python experiments/full_moon.py --out runs/full-moon
"""

import argparse
import shutil
from pathlib import Path

import ued
from ued.cli.tables import print_evaluation

KEYS = ["crop", "directions", "vitals", "neighbours", "message"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--record", default="1M", help="steps of demonstrations")
    parser.add_argument("--steps", default="2M", help="steps of cloning")
    parser.add_argument("--episodes", type=int, default=64, help="dungeons under each calendar")
    parser.add_argument("overrides", nargs="*", help="key=value, for the recordings and the clones")
    given = parser.parse_args()
    for calendar in ("plain", "random"):
        games, run = given.out / f"games-{calendar}", ued.Run(given.out / f"clone-{calendar}")
        if not (games / "recording.json").exists():
            shutil.rmtree(games, ignore_errors=True)
            keys = (f"steps={given.record}", f"calendar={calendar}", *given.overrides)
            ued.record(
                "scripted",
                Path(__file__).parent / "recipes" / "plain-dungeon.yaml",
                *keys,
                observation_keys=KEYS,
                out=games,
            )
        if not run.config_file.exists():
            keys = (f"steps={given.steps}", "student.network_options.message=true", *given.overrides)
            ued.imitate(games, None, *keys, eval={"suites": "nethack-calendar", "episodes": given.episodes}, out=run)
        elif not run.report_file.exists():
            ued.resume(run)
        print(f"\nCloned from games with calendar={calendar}")
        print_evaluation(run.evaluations["nethack-calendar"], "clone")


if __name__ == "__main__":
    main()
