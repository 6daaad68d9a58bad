"""JSON Schemas, judged by whether the reader accepts every value that the writer does."""
