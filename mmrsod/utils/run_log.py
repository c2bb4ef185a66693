"""Logs the messages that a quiet run also shows on the terminal. This imports mmengine."""

import logging

from mmengine.logging import MMLogger

_FOR_USER = "for_user"


def log_to_terminal(message: str, level: int = logging.INFO) -> None:
    """Log a message that a quiet test shows too. Quiet training shows only warnings."""
    MMLogger.get_current_instance().log(level, message, extra={_FOR_USER: True})


def warn(message: str) -> None:
    """Log a message that always reaches the terminal."""
    log_to_terminal(message, logging.WARNING)


def keep_terminal_quiet(logger: logging.Logger, level: int) -> None:
    """Show only errors, and this module's messages from `level` up. The log file keeps all."""

    def is_shown(record: logging.LogRecord) -> bool:
        return record.levelno >= (level if hasattr(record, _FOR_USER) else logging.ERROR)

    for handler in logger.handlers:
        if not isinstance(handler, logging.FileHandler):
            handler.addFilter(is_shown)
            handler.setFormatter(logging.Formatter())
