"""Train a model: `accelerate launch train.py [RECIPE.yaml] [--option VALUE]...`. See docs/training.md."""

from aspect_sentiment.training.run import main

if __name__ == "__main__":
    main()
