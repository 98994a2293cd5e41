"""`python -m puretree`."""

from puretree.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
