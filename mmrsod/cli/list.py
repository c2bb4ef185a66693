"""`mmrsod list`: print the shipped configs and the model zoo's weights."""

import argparse
import itertools
import shutil
import textwrap

from mmrsod.apis.listing import ModelInfo, list_models
from mmrsod.shipped_configs import suggest_configs
from mmrsod.utils.columns import format_columns
from mmrsod.utils.errors import UserError
from mmrsod.zoo import MODELS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `mmrsod list`."""
    parser.add_argument(
        "pattern", nargs="?", help="part of a name, such as dcpnet, ablations or 'rdnet*orssd'"
    )


def run(args: argparse.Namespace) -> None:
    """Print the configs folder by folder, and then a table of the weights."""
    models = list_models(args.pattern)
    if not models:
        raise UserError(
            f"No config or weights match {args.pattern}. {suggest_configs(args.pattern)}"
        )
    name_width = max(len(model.config) for model in models)
    line_width = max(shutil.get_terminal_size((120, 0)).columns, name_width + 40)
    for folder, group in itertools.groupby(models, lambda model: model.path.parent):
        print(f"Configs in {folder}:")
        for model in group:
            name = f"  {model.config:{name_width}}  "
            lines = textwrap.wrap(_describe(model), line_width - len(name))
            print(name + f"\n{' ' * len(name)}".join(lines))
        print()

    rows = [
        [name, model.config, dataset, f"{metrics['S']:.4f}", f"{metrics['MAE']:.4f}"]
        for name in MODELS  # in the zoo's order, which starts with the default model
        for model in models
        if model.weights == name
        for dataset, metrics in model.results.items()
    ]
    if rows:
        print(format_columns([["Weights", "Config", "Scored on", "S", "MAE"], *rows]))
        print(f"\nUse weights by name, as in: mmrsod test {rows[0][0]} --data-root data/EORSSD")
    else:
        print("The model zoo has no weights for these configs.")


def _describe(model: ModelInfo) -> str:
    """Return what a config is, followed by what is known of its weights."""
    sentences = [
        model.description and f"{model.description}.",
        model.weights and f"Weights: {model.weights}.",
        model.note,
    ]
    return " ".join(filter(None, sentences))
