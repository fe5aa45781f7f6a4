"""How actors and their server take turns. Nobody spins, and one write wakes every actor."""

import os
from contextlib import suppress
from typing import NamedTuple

MAX_GROUPS = 64  # one message carries a few hundred descriptors at most


class Doorbells(NamedTuple):
    """One group's. Even and odd rows are answered apart, or a quick actor could take a slow one's answer."""

    question: int
    answers: tuple[int, int]

    @classmethod
    def open(cls) -> "Doorbells":
        return cls(os.eventfd(0), (os.eventfd(0, os.EFD_SEMAPHORE), os.eventfd(0, os.EFD_SEMAPHORE)))

    @property
    def descriptors(self) -> list[int]:
        return [self.question, *self.answers]

    def ask(self) -> None:
        os.eventfd_write(self.question, 1)

    def wait_for_questions(self, actors: int) -> None:
        while actors:
            actors -= os.eventfd_read(self.question)

    def answer(self, time: int, actors: int) -> None:
        os.eventfd_write(self.answers[time % 2], actors)

    def wait_for_answer(self, time: int) -> None:
        os.eventfd_read(self.answers[time % 2])

    def silence(self) -> None:
        """Once every process that used them has gone."""
        for file in self.descriptors:
            os.set_blocking(file, False)
            with suppress(BlockingIOError):
                while True:
                    os.eventfd_read(file)
            os.set_blocking(file, True)
