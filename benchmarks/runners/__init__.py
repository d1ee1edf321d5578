"""Each runner on a real project, beside its bare command."""
