"""Check the reader's parameters, find the corpora, and tell make what depends on what."""

import argparse
import json
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from book.tools.dependencies import CHAPTERS, make_rules, tables_read
from book.tools.experiments import defaults, experiments, record_path
from book.tools.files import write_if_changed
from ssl_book.hashes import hash_corpus, hash_inputs
from ssl_book.settings import KeepingSettings, Settings
from ssl_lib import CorpusUnavailableError
from ssl_lib.datasets.corpora import CORPORA, CorpusName
from ssl_lib.datasets.download import locate
from ssl_lib.text import minilm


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


def check_recordable(tables: list[str]) -> None:
    """Refuse to replace a recorded table by one that would lack some of its rows."""
    for name in tables:
        for package in experiments()[name].record_needs:
            if not find_spec(package):
                raise ValueError(f"Recording the table {name} needs {package}, which is missing")


def keep_parameters(name: str, works: str) -> dict[str, Any]:
    """The parameters with which an experiment keeps what it can of its recorded table."""
    record = record_path(name)
    if not issubclass(experiments()[name].settings, KeepingSettings) or not record.exists():
        return {}
    if works and "rerun" in experiments()[name].settings.model_fields:
        return {"keep": str(record), "rerun": works}
    return {"keep": str(record)}


def wanted_by_book() -> list[str]:
    """The experiments that ask to be run, and any that a chapter reads but that has no record."""
    read = {name for chapter in CHAPTERS.glob("*.py") for name in tables_read(chapter, "results")}
    return [
        name
        for name, experiment in experiments().items()
        if experiment.run_by_book or (name in read and not record_path(name).exists())
    ]


def plan(
    params: dict[str, Settings], download: bool, tables: list[str], keep: dict[str, dict[str, Any]]
) -> None:
    """The `tables` are wanted, or else those of the book; and any that was given parameters.

    `keep` holds the further parameters of those that are to keep recorded rows.
    """
    chosen = {name: params.get(name) or settings_for(name, {}) for name in experiments()}
    asked = {*(tables or wanted_by_book()), *params}
    needed = {corpus for name in asked for corpus in chosen[name].corpus_names()}
    at_hand = _find_corpora(needed, download, required=bool(tables))
    with_model = {name for name in asked if chosen[name].needs_model()}
    no_model = bool(with_model) and not _find_model(download, required=bool(tables))
    _stamp("corpus", {"reuters": hash_corpus("reuters")})

    runnable = []
    for name, settings in chosen.items():
        if no_model and name in with_model:
            print(f"{name} was NOT run: it cannot run without the sentence model.")
        elif at_hand >= set(settings.corpus_names()):
            parameters = settings.model_dump(mode="json") | keep.get(name, {})
            _stamp(name, {"parameters": parameters, "inputs": hash_inputs(settings)})
            runnable.append(name)
        elif name in params:
            print(f"Your parameters for {name} were NOT applied: it cannot run without its corpus.")
    wanted = [name for name in runnable if name in asked]
    lines = [f"RUNNABLE := {' '.join(runnable)}", f"WANTED := {' '.join(wanted)}", *make_rules()]
    write_if_changed(Path("_build/plan.mk"), "\n".join([*lines, ""]).encode())


def _find_corpora(needed: set[CorpusName], download: bool, required: bool) -> set[CorpusName]:
    """The corpora on this computer, after any of the `needed` ones have been downloaded."""
    at_hand = set()
    for corpus, (_, sources) in CORPORA.items():
        try:
            for source in sources:
                locate(source, download=download and corpus in needed)
            at_hand.add(corpus)
        except CorpusUnavailableError as error:
            if corpus in needed and required:
                raise
            if corpus in needed:
                print(f"The corpus {corpus} is not available.\n{error}")
    return at_hand


def _find_model(download: bool, required: bool) -> bool:
    """Whether the small sentence model is on this computer, after any download."""
    from huggingface_hub import try_to_load_from_cache

    paths = [
        try_to_load_from_cache(minilm.NAME, f, revision=minilm.REVISION) for f in minilm.SHA256
    ]
    try:
        if not download and not all(isinstance(path, str) for path in paths):
            raise minilm.ModelUnavailableError(f"The model {minilm.NAME} is not on this computer")
        minilm.MiniLM()
    except minilm.ModelUnavailableError as error:
        if required:
            raise
        print(error)
        return False
    return True


def _stamp(name: str, content: dict[str, Any]) -> None:
    write_if_changed(Path(f"_build/stamps/{name}.json"), json.dumps(content, indent=2).encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--params", type=Path)
    parser.add_argument("--download", choices=["yes", "no"], default="yes")
    parser.add_argument("--tables", default="", help="experiments, `ours` or `all`, with commas")
    parser.add_argument("--keep", choices=["yes", "no"], default="no", help="keep recorded rows")
    parser.add_argument("--works", default="", help="the benchmark's sections that are not kept")
    parser.add_argument("--record", action="store_true", help="the tables are to be recorded")
    args = parser.parse_args()
    try:
        experiments()
    except ValueError as error:
        sys.exit(str(error))
    try:
        given = read_params(args.params) if args.params else {}
        chosen = {name: settings_for(name, values) for name, values in given.items()}
    except (OSError, ValueError, YAMLError) as error:
        sys.exit(f"{args.params}: {error}")
    try:
        tables = tables_named(args.tables.replace(",", " ").split())
        if args.record:
            check_recordable([*tables, *chosen])
        keep = {name: keep_parameters(name, args.works) for name in tables if args.keep == "yes"}
        plan(chosen, args.download == "yes", tables, keep)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
