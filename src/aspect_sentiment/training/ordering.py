"""The order in which a trainer goes through its examples."""

import random
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain
from typing import Any

from torch.utils.data import Sampler
from transformers import Trainer

BATCHES_SORTED_TOGETHER = 32
RUN_SIZE = 32  # examples of one kind. A larger batch is made of several runs, so that a step learns from several kinds


class LengthGroupedOrder(Sampler[int]):
    """Batches of one kind and like length, in an order that only seed and epoch decide, so a run can resume."""

    def __init__(
        self, lengths: Sequence[int], kinds: Sequence[Hashable], batch_size: int, seed: int, epoch: Callable[[], Any]
    ) -> None:
        self.lengths, self.batch_size, self.seed, self.epoch = lengths, batch_size, seed, epoch
        numbers = {kind: number for number, kind in enumerate(dict.fromkeys(kinds))}
        self.kinds = [numbers[kind] for kind in kinds]

    def __len__(self) -> int:
        return len(self.lengths)

    def _batches(self, order: list[int], size: int) -> Iterator[list[int]]:
        """`order`, which fills a whole number of them, as batches of one kind and like length."""
        group = size * BATCHES_SORTED_TOGETHER
        for start in range(0, len(order), group):
            alike = sorted(order[start : start + group], key=lambda index: (self.kinds[index], self.lengths[index]))
            yield from (alike[index : index + size] for index in range(0, len(alike), size))

    def _merged(self, runs: list[list[int]], count: int) -> Iterator[list[int]]:
        """Batches of `count` runs of like length."""
        group = count * BATCHES_SORTED_TOGETHER
        for start in range(0, len(runs), group):
            alike = sorted(runs[start : start + group], key=lambda run: max(self.lengths[index] for index in run))
            yield from (list(chain(*alike[index : index + count])) for index in range(0, len(alike), count))

    def __iter__(self) -> Iterator[int]:
        rng, size = random.Random(f"{self.seed}/{int(self.epoch() or 0)}"), self.batch_size
        order = sorted(rng.sample(range(len(self)), len(self)), key=self.kinds.__getitem__)
        whole = len(order) - len(order) % size
        has_runs = size > RUN_SIZE and size % RUN_SIZE == 0 and any(self.kinds)
        batches = list(self._batches(order[:whole], RUN_SIZE if has_runs else size))
        rng.shuffle(batches)
        if has_runs:
            batches = list(self._merged(batches, size // RUN_SIZE))
            rng.shuffle(batches)
        return chain(*batches, order[whole:])


class OrderedTrainer(Trainer):
    """`group_by_length` is `LengthGroupedOrder`. The other sampling strategies are the stock ones."""

    train_dataset: Any

    def _token_ids(self, example: Any) -> Any:
        return example["input_ids"]

    def _kind(self, example: Any) -> Hashable:
        return None

    def _get_train_sampler(self, train_dataset: Any = None) -> Any:
        args, examples = self.args, train_dataset or self.train_dataset
        inputs: Any = [{"input_ids": self._token_ids(example)} for example in examples]
        if args.train_sampling_strategy != "group_by_length":
            return super()._get_train_sampler(inputs)
        lengths, seed = (
            [len(row["input_ids"]) for row in inputs],
            args.seed if args.data_seed is None else args.data_seed,
        )
        return LengthGroupedOrder(
            lengths, list(map(self._kind, examples)), args.train_batch_size, seed, lambda: self.state.epoch
        )
