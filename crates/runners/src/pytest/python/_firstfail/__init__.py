"""The Python side of firstfail: it obeys an order and reports what happened."""
