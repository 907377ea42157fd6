"""`python -m aspect_sentiment`, which is also how `accelerate launch -m` runs the command."""

from .app.cli import main

if __name__ == "__main__":
    main()
