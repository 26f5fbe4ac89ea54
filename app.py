"""Starts Prefix Lab, from a checkout or on a Hugging Face Space."""

from engine.cli import main

if __name__ == "__main__":
    main()
