"""The same as `mmrsod train`, where mmseg users look for it."""

import sys

from mmrsod.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
