"""The tools that `make` calls. They are not part of the wheel."""
