"""Put each table, fresh or recorded, in the one folder that the chapters read."""

import argparse
import json
from pathlib import Path

from book.tools.experiments import experiments, record_path
from book.tools.files import write_if_changed
from ssl_book.pages import ORIGINS, STAGED
from ssl_book.settings import OneCorpus


def stage(name: str, origin: str) -> None:
    source = Path("_build/runs" if origin == "fresh" else "book/results", f"{name}.csv")
    run = json.loads(source.with_suffix(".json").read_text(encoding="utf-8")) | {"origin": origin}
    write_if_changed(STAGED / f"{name}.json", json.dumps(run, indent=2).encode())
    write_if_changed(STAGED / f"{name}.csv", source.read_bytes())
    print(f"{name}: {ORIGINS[origin]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runnable", nargs="*", help="experiments whose corpus is at hand")
    parser.add_argument("--fresh", nargs="*", help="those whose run make finds up to date")
    parser.add_argument("--wanted", nargs="*", help="those that make has just run")
    args = parser.parse_args()
    for name, experiment in experiments().items():
        if name in args.fresh:
            stage(name, "fresh")
        elif name in args.wanted:
            raise SystemExit(f"The sources of {name} changed while it ran. Run make again")
        elif not record_path(name).exists():
            (STAGED / f"{name}.csv").unlink(missing_ok=True)
            print(f"{name}: no table yet. `make record TABLES={name}` records one.")
        elif name not in args.runnable and issubclass(experiment.settings, OneCorpus):
            stage(name, "no corpus")
        elif experiment.run_by_book:
            stage(name, "not built")
        else:
            stage(name, "long study")
