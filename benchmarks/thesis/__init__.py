"""The study of Goel's thesis, repeated. `docs/thesis.md` has the method and the results."""
