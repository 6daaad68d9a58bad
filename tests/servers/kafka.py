"""librdkafka's mock cluster, which speaks Kafka's wire protocol on loopback."""

from contextlib import closing

import pytest


class Kafka:
    """A topic comes into being, with four partitions, when it is first asked for."""

    def __init__(self):
        from confluent_kafka import Producer

        self._producer = Producer({"test.mock.num.brokers": 1, "log_level": 0})
        [broker] = self._producer.list_topics(timeout=30).brokers.values()
        self.address = f"{broker.host}:{broker.port}"

    def produce(self, topic, *values):
        for value in values:
            self._producer.produce(topic, value, partition=0)
        assert self._producer.flush(30) == 0

    def committed(self, group, topic):
        """In the partition that `produce` writes to."""
        from confluent_kafka import Consumer, TopicPartition

        with closing(Consumer({"bootstrap.servers": self.address, "group.id": group})) as consumer:
            return max(0, consumer.committed([TopicPartition(topic, 0)], timeout=30)[0].offset)


@pytest.fixture(scope="module")
def kafka():
    return Kafka()
