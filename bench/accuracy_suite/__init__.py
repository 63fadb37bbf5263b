"""The accuracy benchmark, which bench/accuracy runs."""
