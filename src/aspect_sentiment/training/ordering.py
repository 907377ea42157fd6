"""The order in which a trainer goes through its examples."""

import random
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from torch.utils.data import Sampler
from transformers import Trainer

BATCHES_SORTED_TOGETHER = 32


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

    def __iter__(self) -> Iterator[int]:
        rng, size = random.Random(f"{self.seed}/{int(self.epoch() or 0)}"), self.batch_size
        order = sorted(rng.sample(range(len(self)), len(self)), key=self.kinds.__getitem__)
        whole, group = len(order) - len(order) % size, size * BATCHES_SORTED_TOGETHER
        batches = []
        for start in range(0, whole, group):
            alike = sorted(order[start : min(start + group, whole)], key=lambda i: (self.kinds[i], self.lengths[i]))
            batches += [alike[index : index + size] for index in range(0, len(alike), size)]
        rng.shuffle(batches)
        return iter([index for batch in batches for index in batch] + order[whole:])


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
