"""The scheduler's process: one cycle at a time, a log line for each, and a clean stop."""

import logging
import signal
import sys
import time
from datetime import UTC, datetime

import structlog
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger

from govbot.bot.health import health
from govbot.bot.operation import Operation
from govbot.bot.schedule import first_run
from govbot.errors import GovbotError, describe
from govbot.store.database import Store
from govbot.store.opening import open_store
from govbot.work_tree import WorkTree

log = structlog.get_logger()


def serve(operation: Operation, trigger: BaseTrigger) -> None:
    for stopping in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stopping, lambda *_: operation.stop.set())
    operation.check()
    _set_up_logs()
    work_tree = WorkTree(operation.folder)
    with open_store(work_tree) as store:
        last_success = health(store, None if operation.fleet else work_tree.name).last_success
        start = first_run(trigger, last_success, datetime.now(UTC))
        scheduler = BackgroundScheduler(timezone=UTC)
        # However late or however many were missed, one cycle makes up for them.
        options = {"max_instances": 1, "coalesce": True, "misfire_grace_time": None}
        scheduler.add_job(_cycle, trigger, [operation, store], next_run_time=start, **options)
        log.info("started", schedule=str(trigger), first_cycle=start.isoformat(timespec="seconds"))
        scheduler.start()
        # The signal may reach another thread, which would not wake this one.
        while not operation.stop.wait(1):
            pass
        scheduler.shutdown(wait=True)
        log.info("stopped")


def _cycle(operation: Operation, store: Store) -> None:
    started, failed = time.monotonic(), 0
    try:
        for result in operation.cycle(store):
            failed += bool(result.exit_status)
            cause = result.error.__cause__ if result.error else None
            (log.error if result.exit_status else log.info)(
                "repository", **result.as_data(), exc_info=cause or False
            )
    except GovbotError as error:
        log.error("cycle failed", error=describe(error))
    except Exception:
        log.exception("cycle failed")
    else:
        log.info("cycle finished", failed=failed, seconds=round(time.monotonic() - started, 2))


def _set_up_logs() -> None:
    logging.getLogger("apscheduler").setLevel(logging.ERROR)  # it warns of each turn skipped while one runs
    processors = structlog.processors
    plain = structlog.dev.ConsoleRenderer(
        repr_native_str=True, exception_formatter=structlog.dev.plain_traceback
    )
    structlog.configure(
        processors=[
            processors.add_log_level,
            processors.TimeStamper(fmt="iso"),
            *([plain] if sys.stderr.isatty() else [processors.format_exc_info, processors.JSONRenderer()]),
        ],
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
