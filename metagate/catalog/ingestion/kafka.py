"""A consumer group that fills the inbox. An offset is committed only once its event is durable there."""

import asyncio
import logging
import threading
from contextlib import closing, suppress

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from metagate.catalog.ingestion.accepting import OPENLINEAGE, TRINO, accept
from metagate.catalog.ingestion.settings import OWN_PROPERTIES, KafkaSettings
from metagate.catalog.jobs.site import Site
from metagate.lineage import trino
from metagate.model.errors import InvalidArgument, MetagateError, ResourceExhausted, Unavailable
from metagate.model.secrets import REDACTED, redact, redact_property
from metagate.store.inbox import Event

MESSAGES_AT_ONCE = 500
WAIT_SECONDS = 0.2
LONGEST_PAUSE_SECONDS = 30.0
# Leaving the group hands its partitions on at once, but a dead broker must not hold up a stop.
LEAVE_SECONDS = 2.0
_DEFAULTS = {"client.id": "metagate", "auto.offset.reset": "earliest", "queued.max.messages.kbytes": "16384"}

log = logging.getLogger(__name__)


async def keep_consuming(site: Site, settings: KafkaSettings, max_backlog: int) -> None:
    member = _Member(site, settings, max_backlog)
    running = asyncio.create_task(asyncio.to_thread(member.run))
    try:
        await asyncio.shield(running)
    finally:
        member.stopping.set()
        await asyncio.wait([running], timeout=LEAVE_SECONDS)


class _Member:
    """Blocks."""

    def __init__(self, site: Site, settings: KafkaSettings, max_backlog: int) -> None:
        self.stopping = threading.Event()
        self._store = site.store
        self._settings = settings
        self._max_backlog = max_backlog
        self._attempts = site.attempts("kafka")
        self._properties = {key: value.get_secret_value() for key, value in settings.properties.items()}
        self._secrets = [
            text for key, text in self._properties.items() if redact_property(key, "") == REDACTED
        ]

    def run(self) -> None:
        while not self.stopping.is_set():
            try:
                with closing(self._join()) as consumer:
                    while not self.stopping.is_set():
                        self._take(consumer)
            except Exception as error:
                self.stopping.wait(self._failed(error))

    def _join(self) -> Consumer:
        settings = self._settings
        own = {"bootstrap.servers": ",".join(settings.brokers), "group.id": settings.group}
        # librdkafka's own lines would go to standard error as they are. Its faults come by the callback.
        unheard = logging.Logger("librdkafka")
        unheard.disabled = True
        hooks = {"error_cb": self._failed, "logger": unheard}
        consumer = Consumer({**_DEFAULTS, **self._properties, **OWN_PROPERTIES, **own, **hooks})
        consumer.subscribe([*settings.topics, *settings.trino_topics], on_assign=self._assigned)
        return consumer

    def _assigned(self, _: Consumer, partitions: list[TopicPartition]) -> None:
        log.info("reading %d Kafka partitions for events", len(partitions))
        self._attempts.succeeded()

    def _take(self, consumer: Consumer) -> None:
        messages = self._good(consumer.consume(MESSAGES_AT_ONCE, WAIT_SECONDS))
        if not messages:
            return
        events, paused = self._events(messages), False
        while events and not self._accepted(events):
            if self.stopping.is_set():
                return
            # Polling goes on, or the group would take this member for dead. A rebalance may bring messages.
            consumer.pause(consumer.assignment())
            more, paused = self._good(consumer.consume(1, WAIT_SECONDS)), True
            messages, events = messages + more, events + self._events(more)
        if paused:
            consumer.resume(consumer.assignment())
        ends = {(one.topic() or "", one.partition() or 0): (one.offset() or 0) + 1 for one in messages}
        try:
            consumer.commit(
                offsets=[TopicPartition(*key, end) for key, end in ends.items()], asynchronous=False
            )
        except KafkaException as error:
            # As after a rebalance. The events come again, which does no harm.
            self._failed(error)
        else:
            self._attempts.succeeded()

    def _accepted(self, events: list[Event]) -> bool:
        try:
            accept(self._store, events, self._max_backlog)
        except MetagateError as error:
            self._attempts.failed(ResourceExhausted(f"paused, since {error}"), LONGEST_PAUSE_SECONDS)
            return False
        return True

    def _good(self, messages: list[Message]) -> list[Message]:
        for error in filter(None, (message.error() for message in messages)):
            if error.fatal():
                raise KafkaException(error)
            self._failed(error)
        return [message for message in messages if not message.error()]

    def _events(self, messages: list[Message]) -> list[Event]:
        events = []
        for message in messages:
            kind = TRINO if message.topic() in self._settings.trino_topics else OPENLINEAGE
            if not (data := message.value()):
                continue
            # Nobody waits for an answer, so what cannot be read goes on to the dead letters.
            with suppress(InvalidArgument):
                if kind == TRINO and not trino.is_write(data):
                    continue
            events.append(
                Event(kind, f"kafka {message.topic()}/{message.partition()}/{message.offset()}", data)
            )
        return events

    def _failed(self, error: Exception | KafkaError) -> float:
        cause = error.args[0] if isinstance(error, KafkaException) and error.args else error
        text = cause.str() if isinstance(cause, KafkaError) else str(cause)
        return self._attempts.failed(Unavailable(redact(text, self._secrets)), LONGEST_PAUSE_SECONDS)
