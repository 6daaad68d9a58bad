"""Protobuf schemas, as text or as descriptors, judged by what is on the wire."""
