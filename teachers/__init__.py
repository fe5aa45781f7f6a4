"""Teachers and scores. The tables give each its name in a config."""

TEACHERS = {
    "dr": "ued.teachers.randomisation:DomainRandomisation",
    "frontier": "ued.teachers.frontier:Frontier",
    "plr": "ued.teachers.replay:PrioritisedLevelReplay",
    "robust_plr": "ued.teachers.replay:RobustLevelReplay",
    "accel": "ued.teachers.accel:Accel",
    "relay": "ued.teachers.relay:Relay",
    "credit": "ued.teachers.credit:Credit",
    "paired": "ued.teachers.paired:Paired",
    "repaired": "ued.teachers.repaired:Repaired",
    "minimax": "ued.teachers.paired:Minimax",
    "sfl": "ued.teachers.sfl:SamplingForLearnability",
    "learning_progress": "ued.teachers.learning_progress:LearningProgress",
    "disagreement": "ued.teachers.disagreement:ValueDisagreement",
    "generalised_learnability": "ued.teachers.generalised_learnability:GeneralisedLearnability",
    "cenie": "ued.teachers.cenie:Cenie",
    "success_rates": "ued.teachers.success_rates:SuccessRates",
    "staged": "ued.teachers.staged:Staged",
    "mixture": "ued.teachers.mixture:Mixture",
}
SCORES = {
    "l1": "ued.teachers.scores:l1_value_loss",
    "pvl": "ued.teachers.scores:positive_value_loss",
    "maxmc": "ued.teachers.scores:max_monte_carlo",
    "maxmc_dense": "ued.teachers.scores:dense_max_monte_carlo",
    "mna": "ued.teachers.scores:maximised_negative_advantage",
    "repeating": "ued.teachers.scores:repeating_error",
    "setback": "ued.teachers.scores:setback",
    "td": "ued.teachers.scores:one_step_td_error",
    "entropy": "ued.teachers.scores:policy_entropy",
    "learnability": "ued.teachers.scores:learnability",
}
