"""Confluent's Schema Registry API, on the HTTP port."""
