"""The same as `mmrsod test`, where mmseg users look for it."""

import sys

from mmrsod.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["test", *sys.argv[1:]]))
