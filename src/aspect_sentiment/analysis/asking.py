"""Having a language model code some reviews. Each reply is stored as it comes, so none is paid for twice."""

from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from ..pipelines.topic_assigner import TopicAssigner
from ..store.checks import Check, Code, read_check, write_check
from ..store.codebook import read_codebook, topics_of
from ..store.database import Database, as_json
from ..store.reviews import digest_of, read_stored
from ..teaching.chat import MAX_TEXT_CHARACTERS, Endpoint, as_data, codes_in, instructions
from ..teaching.choosing import FOR_A_CODER
from .checking import instructive, model_to_check, unchecked
from .listener import Listener

REQUESTS_AT_ONCE = 4
BROKEN_AT_FIRST = 8  # replies, with no usable one yet, after which no more are paid for


class CoderRun:
    """Replies count for one coder and one wording of the codebook."""

    def __init__(self, database: Database, endpoint: Endpoint, listener: Listener) -> None:
        self.database, self.endpoint, self.listener = database, endpoint, listener
        with database.reading():
            self.labels, codebook = model_to_check(database).labels, read_codebook(database)
        self.ids = {topic.name: topic.id for topic in codebook}
        self.prompt = instructions(topics_of(codebook), self.labels)
        self.digest = digest_of([endpoint.place, endpoint.name, self.prompt])
        self.usable, self.broken = 0, list[str]()

    def _choose(self, assigner: TopicAssigner, size: int) -> dict[int, str]:
        """Half are typical and half doubtful. Those that were answered before count towards `size`."""
        database = self.database
        done = {review for (review,) in database.execute("SELECT review FROM replies WHERE asked = ?", self.digest)}
        too_long = "SELECT review FROM texts GROUP BY review HAVING sum(length(text)) > ?"
        skip = done | {review for (review,) in database.execute(too_long, MAX_TEXT_CHARACTERS)}
        count = max(size - len(done), 0)
        doubtful = instructive(database, assigner, count // 2, skip)
        typical = islice(unchecked(database, FOR_A_CODER, skip | set(doubtful)), count - len(doubtful))
        stored = read_stored(database, "id IN (SELECT value FROM json_each(?))", as_json([*doubtful, *typical]))
        if done:
            self.listener.say(f"{self.endpoint.name} has answered for {len(done):,} reviews already.")
        return {number: as_data(review.texts) for number, _, review in stored}

    def _save(self, review: int, reply: str) -> None:
        database, codes = self.database, codes_in(reply, list(self.ids), self.labels)
        with database.writing():
            database.execute("REPLACE INTO replies VALUES (?, ?, ?)", review, self.digest, as_json(reply))
            old = read_check(database, review)
            if codes is not None and (old is None or old.coder):
                own = [Code(self.ids[name], label) for name, label in codes]
                write_check(database, review, Check.of(own, self.ids.values(), coder=self.endpoint.name))
        if codes is None:
            self.broken.append(reply)
        else:
            self.usable += 1

    def _send(self, reviews: Sequence[tuple[int, str]]) -> Generator[None, None, None]:
        """Yields after each reply. However it ends, the requests that are under way are awaited and saved."""
        waiting, running = iter(reviews), dict[Future[str], int]()
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
            try:
                while self.usable or len(self.broken) < BROKEN_AT_FIRST:
                    at_once = REQUESTS_AT_ONCE if self.usable else 1  # so that a wrong setting costs little
                    for review, data in islice(waiting, at_once - len(running)):
                        running[pool.submit(self.endpoint.ask, self.prompt, data)] = review
                    if not running:
                        return
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        self._save(running.pop(future), future.result())
                        yield
            finally:
                self.endpoint.stopped.set()
                for future, review in running.items():
                    if future.exception() is None:
                        self._save(review, future.result())

    def run(self, assigner: TopicAssigner, size: int) -> None:
        endpoint = self.endpoint
        with self.database.reading():
            reviews = self._choose(assigner, size)
        if not reviews:
            return
        self.listener.say(
            f"Sending {len(reviews):,} reviews and the codebook to {endpoint.name} at {endpoint.place}, "
            "with emails, phone numbers and card numbers masked."
        )
        replies = self._send(list(reviews.items()))
        try:
            with self.listener.progress("Coding", len(reviews)) as advance:
                for _ in replies:
                    advance(1)
        except OSError as error:
            raise OSError(f"{error} The answers so far are stored, and the same call goes on from there.") from None
        finally:
            replies.close()
        if not self.usable:
            raise ValueError(
                f"None of the {len(self.broken)} replies of {endpoint.name} had codes of the codebook, so it was asked "
                f"no more. The first was {self.broken[0]!r:.200}."
            )
        unusable = f" {len(self.broken):,} more replies were of no use." if self.broken else ""
        self.listener.say(f"{endpoint.name} coded {self.usable:,} reviews.{unusable}")
