"""Ships the top-level `configs/` inside the package, which pyproject.toml cannot express."""

from setuptools import find_namespace_packages, find_packages, setup

configs = [
    f"mmrsod.configs.{name}" for name in find_namespace_packages("configs", ["*__pycache__"])
]
setup(
    packages=[*find_packages(include=["mmrsod*"]), "mmrsod.configs", *configs],
    package_dir={"mmrsod.configs": "configs"},
)
