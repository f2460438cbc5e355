"""The `govbot` command."""

import sys


def main() -> None:
    from govbot.cli.app import run

    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()
