"""The Python function behind each command. Each one is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING

_MODULES = dict(
    Predictor="predicting",
    bench="benchmarking",
    check="checking",
    convert="exporting",
    evaluate="evaluating",
    export="exporting",
    list_models="listing",
    objects="predicting",
    reproduce="reproducing",
    test="testing",
    train="training",
)
__all__ = [*_MODULES]

if TYPE_CHECKING:
    from mmrsod.apis.benchmarking import bench as bench
    from mmrsod.apis.checking import check as check
    from mmrsod.apis.evaluating import evaluate as evaluate
    from mmrsod.apis.exporting import convert as convert
    from mmrsod.apis.exporting import export as export
    from mmrsod.apis.listing import list_models as list_models
    from mmrsod.apis.predicting import Predictor as Predictor
    from mmrsod.apis.predicting import objects as objects
    from mmrsod.apis.reproducing import reproduce as reproduce
    from mmrsod.apis.testing import test as test
    from mmrsod.apis.training import train as train
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
