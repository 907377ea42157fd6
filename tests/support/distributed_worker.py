"""Run by each of two processes: trains every kind of model, and writes what this process saw."""

import json
import sys
from pathlib import Path

from safetensors.torch import save_file

from aspect_sentiment.training import run
from aspect_sentiment.training.options import parse_options

trainers = []


class Observed(run.AspectSentimentTrainer):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        trainers.append(self)


run.AspectSentimentTrainer = Observed
for flags in json.loads(Path(sys.argv[1]).read_text()):
    metrics = run.run(parse_options(flags))
    args, weights = trainers[-1].args, trainers[-1].model.state_dict()
    prefix = f"{args.output_dir}-rank{args.process_index}"
    Path(f"{prefix}.json").write_text(json.dumps(metrics | {"world_size": args.world_size}))
    save_file({name: weight.clone() for name, weight in weights.items()}, f"{prefix}.safetensors")
