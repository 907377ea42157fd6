"""A user who has only transformers. Prints what each checkpoint answers by each route."""

import importlib.util
import json
import sys

for package in ("aspect_sentiment", "accelerate", "datasets", "evaluate", "peft", "pandas", "sklearn", "scipy"):
    sys.modules[package] = None

from transformers import AutoModel, pipeline  # noqa: E402

request, answers = json.loads(sys.argv[1]), []
for source, options, copy in json.loads(sys.argv[2]):
    pipe = pipeline("aspect-sentiment", model=source, trust_remote_code=True, **options)
    model = AutoModel.from_pretrained(source, trust_remote_code=True, **options)
    assert type(pipe).__module__.startswith("transformers_modules")
    model.save_pretrained(copy)
    spec = importlib.util.spec_from_file_location("handler", f"{copy}/handler.py")  # as the endpoint toolkit does
    handler = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(handler)
    endpoint = handler.EndpointHandler(copy)
    endpoint.pipe.save_pretrained(f"{copy}-again")
    classifier = pipeline("text-classification", model=source, trust_remote_code=True, **options)
    assert pipeline(model=source, trust_remote_code=True, **options).task == "aspect-sentiment"
    answers.append(
        {
            "pipeline": pipe(request, explain=True),
            "pair": classifier({"text": request["text"], "text_pair": request["aspects"][0]}),
            "logits": model(**model.processor(request)).logits.tolist(),
            "endpoint": endpoint({"inputs": request["text"], "parameters": {"aspects": request["aspects"]}}),
        }
    )
print(json.dumps(answers))
