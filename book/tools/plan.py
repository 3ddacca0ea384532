"""Check the reader's parameters, find the corpus, and leave the stamps that tell make of both."""

import argparse
import hashlib
import json
import sys
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from book.tools.experiments import defaults, experiments
from book.tools.files import write_if_changed
from ssl_book.fingerprints import code_of
from ssl_book.settings import KeepingSettings, Settings
from ssl_book.trials import digest
from ssl_lib import CorpusUnavailableError
from ssl_lib.datasets.corpora import CORPORA
from ssl_lib.datasets.download import locate


def read_params(path: Path) -> dict[str, dict[str, Any]]:
    """The reader's parameters, by experiment."""
    params = YAML(typ="safe", pure=True).load(path) or {}
    form = f"Indent each parameter under its experiment, one of {', '.join(experiments())}"
    if not isinstance(params, dict):
        raise ValueError(form)
    for name, values in params.items():
        if name not in experiments():
            raise ValueError(f"{name} is not an experiment. {form}")
        if not isinstance(values, dict | None):
            raise ValueError(f"{name} holds {values!r}. Write each parameter as `name: value`")
    return {name: values for name, values in params.items() if values}


def settings_for(name: str, given: dict[str, Any]) -> Settings:
    """The experiment's defaults with the reader's changes."""
    known = [
        key for key, field in experiments()[name].settings.model_fields.items() if not field.exclude
    ]
    for key in given:
        if key not in known:
            raise ValueError(f"{name} has no parameter {key} to set. It has {', '.join(known)}")
    try:
        return experiments()[name].settings(**defaults(name) | given)
    except ValidationError as error:
        faults = [f"{' '.join(map(str, e['loc'][:1]))}: {e['msg']}" for e in error.errors()]
        raise ValueError(f"{name}: " + "; ".join(faults).lstrip(": ")) from None


def tables_named(words: list[str]) -> list[str]:
    """The experiments that the words name, where `all` and `ours` stand for several."""
    ours = [name for name, experiment in experiments().items() if experiment.run_by_record]
    groups = {"all": list(experiments()), "ours": ours} | {name: [name] for name in experiments()}
    for word in words:
        if word not in groups:
            raise ValueError(f"{word} is not a table. Choose from {', '.join(groups)}")
    return [name for word in words for name in groups[word]]


def keeping(name: str, works: str) -> dict[str, Any]:
    """The parameters with which an experiment keeps what it can of its recorded table."""
    record = Path(f"book/results/{name}.csv")
    if not issubclass(experiments()[name].settings, KeepingSettings) or not record.exists():
        return {}
    if works and "rerun" in experiments()[name].settings.model_fields:
        return {"keep": str(record), "rerun": works}
    return {"keep": str(record)}


def plan(
    params: dict[str, Settings], download: bool, tables: list[str], keep: dict[str, dict[str, Any]]
) -> None:
    """The `tables` are wanted, or else the papers' protocols; and any that was given parameters.

    `keep` holds the further parameters of those that are to keep recorded rows.
    """
    chosen = {name: params.get(name) or settings_for(name, {}) for name in experiments()}
    in_book = [name for name, experiment in experiments().items() if experiment.run_by_book]
    asked = [name for name in experiments() if name in (tables or in_book) or name in params]
    needed = {corpus for name in asked for corpus in chosen[name].corpus_names()}
    contents = {}
    for corpus, (_, sources) in CORPORA.items():
        try:
            paths = [locate(s, download=download and corpus in needed) for s in sources]
            contents[corpus] = _fingerprint(paths or [Path("ssl_lib/datasets/sample.csv")])
        except CorpusUnavailableError as error:
            if tables and corpus in needed:
                raise
            if corpus in needed:
                print(f"The corpus {corpus} is not available.\n{error}")
    _stamp("corpus", {"reuters": contents.get("reuters")})

    runnable = []
    for name, settings in chosen.items():
        if contents.keys() >= set(settings.corpus_names()):
            inputs = [contents[corpus] for corpus in settings.corpus_names()]
            inputs += [_fingerprint(settings.own_files()), *map(code_of, settings.own_packages())]
            parameters = settings.model_dump(mode="json") | keep.get(name, {})
            _stamp(name, {"parameters": parameters, "inputs": inputs})
            runnable.append(name)
        elif name in params:
            print(f"Your parameters for {name} were NOT applied: it cannot run without its corpus.")
    wanted = [name for name in asked if name in runnable]
    lists = f"RUNNABLE := {' '.join(runnable)}\nWANTED := {' '.join(wanted)}\n"
    write_if_changed(Path("_build/plan.mk"), lists.encode())


def _fingerprint(paths: list[Path]) -> str:
    files = [
        file for path in paths for file in (sorted(path.glob("*.sgm")) if path.is_dir() else [path])
    ]
    return digest([hashlib.sha256(file.read_bytes()).hexdigest() for file in files])


def _stamp(name: str, content: dict[str, Any]) -> None:
    write_if_changed(Path(f"_build/stamps/{name}.json"), json.dumps(content, indent=2).encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--params", type=Path)
    parser.add_argument("--download", choices=["yes", "no"], default="yes")
    parser.add_argument("--tables", default="", help="experiments, `ours` or `all`, with commas")
    parser.add_argument("--keep", choices=["yes", "no"], default="no", help="keep recorded rows")
    parser.add_argument("--works", default="", help="the benchmark's sections that are not kept")
    args = parser.parse_args()
    try:
        given = read_params(args.params) if args.params else {}
        chosen = {name: settings_for(name, values) for name, values in given.items()}
    except (OSError, ValueError, YAMLError) as error:
        sys.exit(f"{args.params}: {error}")
    try:
        tables = tables_named(args.tables.replace(",", " ").split())
        keep = {name: keeping(name, args.works) for name in tables if args.keep == "yes"}
        plan(chosen, args.download == "yes", tables, keep)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
