"""Nurseries that load once what each of the tests' many workers would load for itself."""

from ued.workers import nursery

PLAIN = nursery._COMMAND
# A failure is left for the workers to meet and report, as the plain nursery leaves it.
_ACTORS = """
import contextlib, gc
gc.disable()
with contextlib.suppress(Exception):
    import ued.worlds.game_worker, ued.rollouts.actor.process, ued.rollouts.actor.served
    from ued.rollouts.actor.playing import play
    for signature, *_ in play._cache._cache_file._load_index():
        play.compile(signature)
"""
_SERVERS = "import ued.rollouts.actor.server, ued.students.torch.building"


def _after(code):
    assert PLAIN.endswith("; main()")
    return f"{PLAIN.removesuffix('; main()')}\n{code}\nmain()"


WITH_ACTORS, WITH_TORCH = _after(_ACTORS), _after(_ACTORS + _SERVERS)
