"""Tunes on the validation suite, with pruning: python examples/optuna_search.py OUT [TRIALS] [key=value ...]"""

import sys
from pathlib import Path

import optuna

import ued

GOAL = "lava-val/solved"
out, trials, overrides = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 12, sys.argv[3:]


def objective(trial):
    scores = []

    def report(row):
        if GOAL in row:
            scores.append(row[GOAL])
            trial.report(row[GOAL], len(scores))
            if trial.should_prune():
                raise optuna.TrialPruned  # the run is saved first, and can be resumed

    student = {"learning_rate": trial.suggest_float("learning_rate", 1e-5, 1e-2, log=True)}
    teacher = {"edits": trial.suggest_int("edits", 1, 40)}
    folder = out / f"trial-{trial.number}"
    # No test suite is played, so none can sway the choice.
    keys = {"student": student, "teacher": teacher, "eval": {"suites": []}}
    ued.train("lava", *overrides, out=folder, progress=False, callback=report, **keys)
    return scores[-1]


pruner = optuna.pruners.MedianPruner(n_startup_trials=2, n_warmup_steps=2)
study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0), pruner=pruner)
study.optimize(objective, n_trials=trials)
pruned = len(study.get_trials(states=[optuna.trial.TrialState.PRUNED]))
print(f"{study.best_params} solved {study.best_value:.0%} of lava-val. {pruned} of {trials} trials were pruned.")
