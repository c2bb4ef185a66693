"""The few lines of a run's log that also reach the terminal. Importing this imports mmengine."""

import logging

from mmengine.logging import MMLogger

_FOR_USER = "for_user"


def tell(message: str, level: int = logging.INFO) -> None:
    MMLogger.get_current_instance().log(level, message, extra={_FOR_USER: True})


def warn(message: str) -> None:
    tell(message, logging.WARNING)


def keep_terminal_quiet(logger: logging.Logger, level: int) -> None:
    """Show only errors, and what was told from `level` up. The log's file keeps everything."""

    def is_shown(record: logging.LogRecord) -> bool:
        return record.levelno >= (level if hasattr(record, _FOR_USER) else logging.ERROR)

    for handler in logger.handlers:
        if not isinstance(handler, logging.FileHandler):
            handler.addFilter(is_shown)
            handler.setFormatter(logging.Formatter())
