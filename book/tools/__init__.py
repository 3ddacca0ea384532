"""The tools that `make` calls. They are not part of the wheel."""

import sys

# If this package is installed, as JupyterLab has it, jsonschema spends over a second on loading it
# in each of a build's many processes. It checks IRIs, and a notebook's schema has none.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
