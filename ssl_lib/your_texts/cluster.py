"""One round of clustering: read the answers so far, cluster every row, and ask for more."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from ssl_lib._utils.validation import Ints, Matrix
from ssl_lib.clustering.active_learning import suggest_pairs
from ssl_lib.clustering.constrained_clustering import ConstrainedClustering
from ssl_lib.constraints import InfeasibleError
from ssl_lib.graph.document_graph import Graph, build_graph
from ssl_lib.text.encoder import TextEncoder
from ssl_lib.your_texts.arrivals import STILL_BLANK, Arrivals, with_newcomers
from ssl_lib.your_texts.boilerplate_report import boilerplate_lines, boilerplate_section
from ssl_lib.your_texts.cluster_report import Cluster, describe, progress, sections
from ssl_lib.your_texts.documents import Documents, digest
from ssl_lib.your_texts.extended import extended
from ssl_lib.your_texts.identity import cluster_of, lasting_ids, merged, names_of
from ssl_lib.your_texts.pairs import by_row, pairs_of, read_pairs, refuse_infeasible
from ssl_lib.your_texts.report import excerpt, gone_section, opening, report
from ssl_lib.your_texts.results import Outcome, Results
from ssl_lib.your_texts.settings import ClusterJob
from ssl_lib.your_texts.sheets import NAMES, PAIRS, Proposal, Sheets
from ssl_lib.your_texts.source import Source

_CHOICES = ("same", "different")
_POOL = 10  # times as many pairs as are wanted, among which to find those about new rows


def cluster_round(job: ClusterJob) -> Outcome:
    """Write the clustered table, the report and the next sheets. On any error, write nothing."""
    return _Round(job).run()


class _Round:
    def __init__(self, job: ClusterJob) -> None:
        """Read and check all that the person has given."""
        self.job, self.corpus = job, job.read(job.source)
        documents = Documents.of(self.corpus.texts, self.corpus.ids)
        source = Source(self.corpus, documents, job.work_folder)
        self.results = Results(job.work_folder, "cluster", source, [job.source])
        self.sheets = Sheets(job.work_folder, documents)
        self.asked, self.named = self.sheets.read(PAIRS), self.sheets.read(NAMES)
        gone, self.gone_notes = self.sheets.gone(self.asked + self.named)
        self.documents = documents.with_gone(gone)
        self.links = read_pairs(self.asked, self.documents)
        self.must, self.cannot = pairs_of(self.links, "same"), pairs_of(self.links, "different")
        self.arrivals = Arrivals(self.results.memory, documents, self.sheets.next_number(PAIRS))
        self.lines = opening(self.corpus, self.gone_notes)
        self.before = self._recall()

    def run(self) -> Outcome:
        job, documents, results = self.job, self.documents, self.results
        encoder = TextEncoder(job.model, keep_boilerplate=job.keep_boilerplate)
        X = encoder.fit_transform(documents.texts)
        self.lines += boilerplate_lines(encoder.boilerplate_)
        graph = build_graph(X)
        model = self._fit(X, graph, results.memory.get("n_clusters"))
        ids, names = self._identify(model)
        clusters = describe(ids, names, documents, graph)
        self._add_table(ids, clusters, model)
        pairs = self._ask_pairs(X, graph, ids)
        to_name = self._ask_names(ids, clusters)

        answered = [link for link in self.links if link.meaning != "skip"]
        broken = [
            k for k in answered if (ids[k.pair[0]] == ids[k.pair[1]]) != (k.meaning == "same")
        ]
        lines = self.lines + progress(
            model, clusters, ids[: documents.n_rows], len(answered), len(broken)
        )
        titles = {n: f"{n}: {c.name or excerpt(c.words, 30)}" for n, c in clusters.items()}
        groups = [titles.get(number, "") for number in ids.tolist()]
        parts = sections(documents, clusters, groups, model, broken) + gone_section(self.gone_notes)
        parts += boilerplate_section(encoder.boilerplate_)
        marked = [d for link in answered for d in link.pair]
        page = report(
            f"Clusters of {job.source.name}", lines, parts, graph, documents.texts, groups, marked
        )
        results.add_report(f"{job.source.stem}_clustered.html", page)
        lines += ["", *results.write(), *(f"Next, fill in {path}" for path in pairs)]
        lines += [f"To name or merge clusters, fill in {path}" for path in to_name]
        to_answer = [(PAIRS, path) for path in pairs]
        return Outcome(lines, to_answer, "s for same, d for different", _CHOICES, self._review)

    def _review(self, proposal: Proposal | None) -> tuple[str, ...]:
        sheets = Sheets(self.job.work_folder, self.sheets.documents, proposal)
        asked = sheets.read(PAIRS)
        documents = sheets.documents.with_gone(sheets.gone(asked)[0])
        links = read_pairs(asked, documents)
        if not self.job.error_rate:
            refuse_infeasible(links, documents, self.job.n_clusters)
        return _CHOICES

    def _recall(self) -> Ints:
        """Each document's cluster before the latest change, or 0. So a rerun repeats its result.

        Those are the clusters as the person saw them, so from now on a merge by name is for good.
        """
        memory, keys, job = self.results.memory, self.documents.keys, self.job
        pairs = [np.unique(np.sort(p), axis=0).tolist() for p in (self.must, self.cannot)]
        # An upgrade is a change too.
        method = [job.error_rate, job.model, job.keep_boilerplate, version("ssl_lib")]
        inputs = digest(json.dumps([keys, pairs, method]).encode())
        recount = job.n_clusters not in (None, memory.get("asked"))
        if inputs != memory.get("inputs") or recount:
            before = memory.get("ids", {})
            left = len({before.get(key, 0) for key in keys} - {0}) or job.n_clusters
            memory["inputs"], memory["before"] = inputs, before
            memory["n_clusters"] = job.n_clusters if recount else left
            memory["ids_before"] = memory.get("ids_used", 0)
        memory["asked"] = job.n_clusters or memory.get("asked")
        return np.array([memory["before"].get(key, 0) for key in keys])

    def _fit(self, X: Matrix, graph: Graph, count: int | None) -> ConstrainedClustering:
        """If the answers do not fit the count remembered: with the one given, or a proposal."""
        model = ConstrainedClustering(count, error_rate=self.job.error_rate)
        start = self.before - 1 if len(set(self.before) - {0}) == count else None
        try:
            return model.fit(
                X, must_link=self.must, cannot_link=self.cannot, start=start, graph=graph
            )
        except InfeasibleError as error:
            if count == self.job.n_clusters:
                raise by_row(error, self.links, self.documents, count) from None
        return self._fit(X, graph, self.job.n_clusters)

    def _identify(self, model: ConstrainedClustering) -> tuple[Ints, dict[int, str]]:
        """Each document's cluster by its lasting id, or 0, and the clusters' names."""
        memory = self.results.memory
        own = lasting_ids(model.labels_, self.before, memory["ids_before"])
        unmerged = np.where(model.labels_ >= 0, own[model.labels_], 0)
        names, notes = names_of(self.named, unmerged, self.documents)
        ids = merged(unmerged, names)
        self.lines += notes
        memory["n_clusters"] = len(own)
        memory["ids_used"] = max(int(own.max()), memory["ids_before"])
        memory["ids"] = dict(zip(self.documents.keys, ids.tolist(), strict=True))
        return ids, names

    def _add_table(
        self, ids: Ints, clusters: dict[int, Cluster], model: ConstrainedClustering
    ) -> None:
        rows: list[tuple[Any, ...]] = []
        for d, number in zip(
            self.documents.of_row, ids[self.documents.of_row].tolist(), strict=True
        ):
            if cluster := clusters.get(number):
                sure = round(float(model.confidence_[d]), 3)
                typical = "yes" if d in cluster.typical else ""
                rows.append((number, cluster.name, sure, cluster.words, typical))
            else:
                rows.append(("",) * 5)
        names = ["cluster", "cluster_name", "confidence", "cluster_words", "typical"]
        columns = dict(zip(names, zip(*rows, strict=True), strict=True))
        name = f"{self.job.source.stem}_clustered.{self.job.table_format}"
        content = extended(self.corpus, columns, self.job.table_format)
        self.results.add_table(name, content, "Your table, with clusters")

    def _ask_pairs(self, X: Matrix, graph: Graph, ids: Ints) -> list[Path]:
        job, answered = self.job, {frozenset(entry.keys) for entry in self.asked if entry.answer}
        if sheet := self.arrivals.waiting(self.asked, answered):
            self.lines.append(STILL_BLANK.format(sheet.name))
            return [sheet]
        if not job.n_questions or len(set(ids) - {0}) < 2:
            return []
        rows = [((), pair) for pair in self._choose(X, graph, ids)]
        return [self.results.add_sheet(*self.sheets.new(PAIRS, rows))] if rows else []

    def _choose(self, X: Matrix, graph: Graph, ids: Ints) -> list[tuple[int, int]]:
        job = self.job
        # A merge by name may have overruled a "different", and left too few clusters for it.
        held = np.ptp(ids[self.cannot], axis=1) > 0
        options: dict[str, Any] = {
            "error_rate": job.error_rate,
            "skip": np.vstack([pairs_of(self.links, "skip"), self.cannot[~held]]),
            "start": ids - 1,
            "graph": graph,
        }
        k, gone = len(set(ids) - {0}), len(ids) - self.documents.n_rows
        new = set(self.arrivals.newcomers(self.asked).tolist())
        count = job.n_questions * (_POOL if new else 1) + gone
        found = suggest_pairs(X, k, count, self.must, self.cannot[held], **options)
        pairs = [(i, j) for i, j in found.tolist() if i < self.documents.n_rows]
        about_new = [pair for pair in pairs if new.intersection(pair)]
        return with_newcomers(pairs, about_new, job.n_questions)

    def _ask_names(self, ids: Ints, clusters: dict[int, Cluster]) -> list[Path]:
        """The sheets with a blank row for each nameless cluster: old ones, if those will do."""
        rows = [(cluster_of(entry, ids, self.documents), entry) for entry in self.named]
        offered = {number: entry.path for number, entry in rows if not entry.answer}
        answered = {number for number, entry in rows if entry.answer}
        nameless = {n: c for n, c in clusters.items() if n not in answered and c.typical}
        if nameless.keys() <= offered.keys():
            return sorted({offered[number] for number in nameless})
        fresh = [((number, c.size, c.words), c.typical) for number, c in nameless.items()]
        return [self.results.add_sheet(*self.sheets.new(NAMES, fresh))]
