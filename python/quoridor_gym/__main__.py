"""`python -m quoridor_gym` is the command `quoridor-gym`."""

from ._cli import main

raise SystemExit(main())
