"""`python -m harec_edge.cli` is `harec`."""

from harec_edge.cli import main

main()
