"""Makes `python -m memlens` run the command line."""

from memlens.cli import main

main()
