"""The version number, for the modules that must not import the package's top level."""

__version__ = "0.3.1"
