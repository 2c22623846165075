"""A server's logs and metrics. Neither ever holds text from a user's files or parameters."""

import json
import logging
from datetime import UTC, datetime

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from oncoweave.core.errors import frames_of

_LOG = logging.getLogger("oncoweave.server")


class Metrics:
    def __init__(self) -> None:
        registry = self.registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("oncoweave_requests", "Finished calls.", ["rpc", "code"], registry=registry)
        self.latency = Histogram(
            "oncoweave_request_seconds",
            "Duration of calls, waiting included.",
            ["rpc"],
            buckets=(0.01, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800, 7200),
            registry=registry,
        )
        self.queued = Gauge("oncoweave_queue_depth", "Steps that wait for their turn.", registry=registry)
        self.running = Gauge("oncoweave_running_steps", "Steps that are running.", registry=registry)
        self.work = Counter("oncoweave_work", "Permutations, tumors and so on.", ["step", "unit"], registry=registry)
        self.retries = Counter("oncoweave_shard_retries", "Shards that were sent again.", ["step"], registry=registry)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        fields = getattr(record, "fields", {})
        return json.dumps({"time": time, "level": record.levelname.lower(), "event": record.getMessage(), **fields})


def log(event: str, level: int = logging.INFO, /, **fields: object) -> None:
    _LOG.log(level, event, extra={"fields": fields})


def log_failure(error: BaseException, **fields: object) -> None:
    log("failure", logging.ERROR, error=type(error).__name__, frames=frames_of(error), **fields)
