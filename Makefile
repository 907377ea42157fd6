PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
FOLDERS := $(shell find src configuration processing hub modeling pipelines recipes -type d ! -name __pycache__ ! -name '*.egg-info')

.PHONY: install demo test lint ready-models

install: $(VENV)/installed

# A strict editable install is a tree of links, which mypy can follow. It is rebuilt when a folder gains a file.
$(VENV)/installed: setup.py constraints.txt $(FOLDERS)
	test -d $(VENV) || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --no-compile -c constraints.txt -e '.[dev]' --config-settings editable_mode=strict
	touch $@

demo: install
	mkdir -p runs/demo
	$(BIN)/aspect-sentiment analyse docs/reviews.csv --store runs/demo/reviews.db --topics docs/codebook.csv --key-column id
	$(BIN)/aspect-sentiment report runs/demo/reviews.db --title "Example reviews" --output runs/demo/report.html
	$(BIN)/aspect-sentiment predict --explain "The pasta was great but the service was slow."

test: install
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p aspect_sentiment
	$(BIN)/mypy src/aspect_sentiment_launcher.py
	$(BIN)/lint-imports
	npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings

train = $(BIN)/accelerate launch train.py recipes/$(1).yaml --resume_from_checkpoint true

define train_and_pack
$(call train,$(1))
$(BIN)/python -m aspect_sentiment.ready.pack runs/$(1) src/aspect_sentiment/ready/$(1)
cp runs/$(1)/README.md model_cards/$(1).md
endef

# `large` is packed first, because it teaches the others.
ready-models: install
	$(call train_and_pack,large)
	$(call train,base-taught)
	$(BIN)/python -m aspect_sentiment.ready.pack runs/base-taught runs/base-taught-adapter
	$(call train_and_pack,base)
	$(call train,small-gold)
	$(call train,small-taught)
	$(call train_and_pack,small)
	$(BIN)/python -m aspect_sentiment.stock.packed src/aspect_sentiment/ready/small/stock_layer.safetensors
	$(call train_and_pack,multilingual)
