"""`python -m fuzzygrain` is the `fuzzygrain` command."""

from .cli import main

raise SystemExit(main())
