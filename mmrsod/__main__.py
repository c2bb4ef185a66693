"""Makes `python -m mmrsod` the same as the `mmrsod` command."""

from mmrsod.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
