"""The command line. Each command is a thin wrapper over a public function."""

from counterplay.cli.app import app


def main() -> None:
    app(prog_name="counterplay")
