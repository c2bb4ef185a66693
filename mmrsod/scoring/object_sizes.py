"""Sorts scenes by the share of their pixels that is foreground, in the bins of RDNet's DAD."""

SIZE_BINS = ("empty", "under 25%", "25-50%", "over 50%")


def size_bin(share: float) -> str:
    return SIZE_BINS[sum((share > 0, share >= 0.25, share > 0.5))]
