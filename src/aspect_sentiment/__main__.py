"""`python -m aspect_sentiment`, which is also how `accelerate launch -m` runs the command."""

from .cli.commands import main

if __name__ == "__main__":
    main()
