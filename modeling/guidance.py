"""The frozen language model that turns RILGNet's predictions back into a sentence."""

import hashlib
import random
import threading
from collections import Counter, OrderedDict
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForCausalLM, DynamicCache

from ..configuration.configuration_rilgnet import RilgnetConfig
from ..processing.processor import pad
from .checkpointing import load_tokenizer
from .cpu_kernels import fast_products

TOKENIZER_FOLDER = "generator_tokenizer"
MAX_TERM_CHARACTERS = 48
MAX_PROMPT_TOKENS = 128
GENERATION_BATCH = 64
_CACHE_LOCK = threading.Lock()  # not on the module, which has to survive copying and pickling


def write_prompt(opinions: Iterable[tuple[str, str]]) -> str:
    """The paper's template, such as `[pasta: positive, service: negative.]`."""
    return "[" + ", ".join(f"{term.strip().lower()[:MAX_TERM_CHARACTERS]}: {label}" for term, label in opinions) + ".]"


def guidance_gradient(joint: Tensor, generated_joint: Tensor) -> Tensor:
    """Equation 12 in closed form: the gradient of `mean((J_hat - J)^2)` with respect to `J` is `2/D (J - J_hat)`."""
    return 2 / joint.shape[-1] * (joint - generated_joint)


class RilgnetSentenceWriter(nn.Module):
    """Writes a sentence for each prompt. The sentence depends on the prompt alone, so recent ones are remembered.

    `counts` has the cache's `hits` and `misses`. Threads and `DataParallel` replicas share both.
    """

    def __init__(self, config: RilgnetConfig, generator: Any = None) -> None:
        super().__init__()
        self.config = config
        self.generator: Any = generator or AutoModelForCausalLM.from_config(config.generator_config)
        self.generator.requires_grad_(False).eval()
        # transformers collects tied weights from direct children only.
        tied = self.generator.all_tied_weights_keys
        self.all_tied_weights_keys = {f"generator.{copy}": f"generator.{source}" for copy, source in tied.items()}
        self.tokenizer: Any = None
        self.cache: OrderedDict[str, str] = OrderedDict()
        self.counts: Counter[str] = Counter()

    def train(self, mode: bool = True) -> "RilgnetSentenceWriter":
        return super().train(False)

    def load_files(self, source: Any, subfolder: str = "", **hub_arguments: Any) -> None:
        hub_arguments["subfolder"] = str(PurePosixPath(subfolder, TOKENIZER_FOLDER))
        self.tokenizer = load_tokenizer(source, self.config.generator_config, hub_arguments)
        self.generator.requires_grad_(False)  # loading makes new parameters

    def save_files(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder / TOKENIZER_FOLDER)

    def forward(self, prompts: Sequence[str]) -> list[str]:
        with _CACHE_LOCK:
            sentences = {prompt: self.cache[prompt] for prompt in prompts if prompt in self.cache}
            new = sorted(set(prompts) - sentences.keys(), key=lambda prompt: (len(prompt), prompt))
            self.counts.update(misses=len(new), hits=len(prompts) - len(new))
        device = self.generator.get_input_embeddings().weight.device  # a replica lists no parameters to ask
        # Under autocast, rounding would make a sentence depend on its batch and differ between training and serving.
        with torch.no_grad(), torch.autocast(device.type, enabled=False), fast_products(device):
            for index in range(0, len(new), GENERATION_BATCH):
                batch = new[index : index + GENERATION_BATCH]
                sentences.update(zip(batch, self._sample(batch, device), strict=True))
        with _CACHE_LOCK:
            for prompt, sentence in sentences.items():
                self.cache[prompt] = sentence
                self.cache.move_to_end(prompt)
            while len(self.cache) > self.config.prompt_cache_size:
                self.cache.popitem(last=False)
        return [sentences[prompt] for prompt in prompts]

    def _sample(self, prompts: list[str], device: torch.device) -> list[str]:
        """Top-k sampling with a random stream per prompt, which `generate` lacks. Finished rows leave the batch."""
        steps, end = self.config.max_generated_tokens, self.tokenizer.eos_token_id
        room = min(MAX_PROMPT_TOKENS, self.generator.config.max_position_embeddings - steps)
        encoded = [ids[-room:] for ids in self.tokenizer(prompts, add_special_tokens=False).input_ids]
        inputs = pad([ids[::-1] for ids in encoded], end).flip(1).to(device)
        mask = pad([[1] * len(ids) for ids in encoded], 0).flip(1).to(device)
        streams = [random.Random(hashlib.sha256(prompt.encode()).digest()) for prompt in prompts]
        draws = torch.tensor([[stream.random() for _ in range(steps)] for stream in streams], device=device)

        written = torch.full((len(prompts), steps), end, device=device)
        active, past = torch.arange(len(prompts), device=device), DynamicCache(config=self.generator.config)
        options = {"cache": past, "use_cache": True}
        body, head = self.generator.base_model, self.generator.get_output_embeddings()
        for step in range(steps):
            positions = (mask.cumsum(dim=1) - 1).clamp(min=0)[:, -inputs.shape[1] :]
            states = body(inputs, attention_mask=mask, position_ids=positions, **options).last_hidden_state[:, -1]
            # With few rows, a CPU multiplies twice as fast with the vocabulary on the left.
            logits = functional.linear(head.weight, states, None).T + (0 if head.bias is None else head.bias)
            scores, candidates = logits.float().topk(self.config.sample_from)
            choice = (scores.softmax(dim=1).cumsum(dim=1)[:, :-1] < draws[active, step, None]).sum(dim=1, keepdim=True)
            inputs = candidates.gather(1, choice)
            written[active, step] = inputs[:, 0]
            going = (inputs[:, 0] != end).nonzero()[:, 0]
            if len(going) == 0:
                break
            if len(going) < len(active):
                past.batch_select_indices(going)
                active, inputs, mask = active[going], inputs[going], mask[going]
            mask = torch.cat([mask, torch.ones_like(inputs)], dim=1)
        return [sentence.strip() for sentence in self.tokenizer.batch_decode(written, skip_special_tokens=True)]
