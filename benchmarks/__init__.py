"""Whole-process benchmarks of `firstfail run`, on projects from package registries."""
