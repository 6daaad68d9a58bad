"""A schema registry with the meanings that Confluent's clients expect, behind the gate."""
