"""One round of clustering: read the answers so far, cluster every row, and ask for more."""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np

from ssl_lib import ConstrainedClustering, InfeasibleError, build_graph
from ssl_lib._utils.validation import Ints, Matrix
from ssl_lib.graph.document_graph import Graph
from ssl_lib.your_texts import report
from ssl_lib.your_texts.cluster.clusters import Clustering, describe_clusters, table_columns
from ssl_lib.your_texts.cluster.ids import lasting_ids
from ssl_lib.your_texts.cluster.links import Links
from ssl_lib.your_texts.cluster.names import match_names, merge_by_name
from ssl_lib.your_texts.cluster.questions import choose_pairs, rows_to_name
from ssl_lib.your_texts.cluster.report import map_groups, report_sections, summary
from ssl_lib.your_texts.document_map import document_map
from ssl_lib.your_texts.documents import Documents, digest
from ssl_lib.your_texts.outcome import Outcome
from ssl_lib.your_texts.result_table import result_table
from ssl_lib.your_texts.settings import ClusterJob
from ssl_lib.your_texts.sheets.kinds import NAMES, PAIRS
from ssl_lib.your_texts.sheets.new_rows import STILL_BLANK, Arrivals
from ssl_lib.your_texts.sheets.reading import Proposal, Sheets
from ssl_lib.your_texts.sheets.writing import NewRow, new_sheet
from ssl_lib.your_texts.vectors import encode
from ssl_lib.your_texts.work_folder.ownership import claim_folder
from ssl_lib.your_texts.work_folder.results import Results
from ssl_lib.your_texts.work_folder.state import ClusterState

_CHOICES = ("same", "different")


def cluster_round(job: ClusterJob) -> Outcome:
    """Write the clustered table, the report and the next sheets. On any error, write nothing."""
    return _Round(job).run()


class _Round:
    def __init__(self, job: ClusterJob) -> None:
        """Read and check all that the person has given."""
        self.job = job
        self.corpus = job.read(job.source)
        in_file = Documents.of(self.corpus.texts, self.corpus.ids)
        self.results = Results(job.work_folder, ClusterState, inputs=[job.source])
        self.state = self.results.state
        self.state.source = claim_folder(job.work_folder, self.corpus, in_file)

        self.sheets = Sheets(job.work_folder, in_file)
        self.pair_rows = self.sheets.read(PAIRS)
        self.name_rows = self.sheets.read(NAMES)
        self.documents = in_file.with_gone(self.sheets.gone_texts(self.pair_rows + self.name_rows))
        self.gone_notes = self.sheets.gone_notes(self.pair_rows + self.name_rows)
        self.links = Links(self.pair_rows, self.documents)
        self.arrivals = Arrivals(self.state.arrivals, in_file, self.sheets.next_number(PAIRS))
        self.state.arrivals = self.arrivals.by_key
        self.lines = report.reading_summary(self.corpus, self.gone_notes)

    def run(self) -> Outcome:
        encoded = encode(self.job, self.documents.texts, self.state)
        encoder, X = encoded.encoder, encoded.X
        self.lines.append(encoded.summary)
        self.lines += report.boilerplate_summary(encoder.boilerplate_)
        graph = build_graph(X)
        clustering = self._cluster(X, graph)

        self._add_table(clustering)
        pair_sheets = self._ask_pairs(X, graph, clustering.ids)
        name_sheets = self._ask_names(clustering)
        self.lines += summary(clustering, self.documents, self.links)
        self._add_report(clustering, graph, encoder.boilerplate_)

        lines = [*self.lines, "", *self.results.write()]
        lines += [f"Next, fill in {path}" for path in pair_sheets]
        lines += [f"To name or merge clusters, fill in {path}" for path in name_sheets]
        to_answer = [(PAIRS, path) for path in pair_sheets]
        return Outcome(lines, to_answer, "s for same, d for different", _CHOICES, self._review)

    def _cluster(self, X: Matrix, graph: Graph) -> Clustering:
        """Fit the clusters, give them their lasting ids, and merge those that share a name."""
        state, documents = self.state, self.documents
        state.begin_round(self._fingerprint(), documents.keys, self.job.n_clusters)
        start_ids = np.array([state.start_ids.get(key, 0) for key in documents.keys])
        model = self._fit(X, graph, start_ids, state.n_clusters)

        id_of_label = lasting_ids(model.labels_, start_ids, state.start_highest_id)
        # Ids start at 1, so 0 stands for no cluster.
        unmerged = np.where(model.labels_ >= 0, id_of_label[model.labels_], 0)
        names, notes = match_names(self.name_rows, unmerged, documents)
        self.lines += notes
        ids = merge_by_name(unmerged, names)
        state.end_round(dict(zip(documents.keys, ids.tolist(), strict=True)), id_of_label.tolist())
        return Clustering(model, ids, describe_clusters(model, ids, names, documents))

    def _fingerprint(self) -> str:
        """It changes with the texts, the links, the method or the version of ssl_lib."""
        job = self.job
        links = [self.links.must, self.links.cannot]
        distinct_links = [np.unique(np.sort(pairs), axis=0).tolist() for pairs in links]
        method = [job.error_rate, self.state.encoder, job.keep_boilerplate, version("ssl_lib")]
        return digest(json.dumps([self.documents.keys, distinct_links, method]).encode())

    def _fit(
        self, X: Matrix, graph: Graph, start_ids: Ints, n_clusters: int | None
    ) -> ConstrainedClustering:
        """If the links do not fit a remembered count, try the job's own, which may be None."""
        model = ConstrainedClustering(n_clusters, error_rate=self.job.error_rate)
        can_continue = len(set(start_ids) - {0}) == n_clusters
        start = start_ids - 1 if can_continue else None
        links = self.links
        try:
            return model.fit(
                X, must_link=links.must, cannot_link=links.cannot, start=start, graph=graph
            )
        except InfeasibleError as error:
            if n_clusters == self.job.n_clusters:
                raise links.explain(error, n_clusters) from None
        return self._fit(X, graph, start_ids, self.job.n_clusters)

    def _add_table(self, clustering: Clustering) -> None:
        form = self.job.table_format
        content = result_table(self.corpus, table_columns(clustering, self.documents), form)
        name = f"{self.job.source.stem}_clustered.{form}"
        self.results.add_table(name, content, "Your table, with clusters")

    def _ask_pairs(self, X: Matrix, graph: Graph, ids: Ints) -> list[Path]:
        """The sheet of pairs that awaits answers, old or new, if there is one."""
        answered = {frozenset(entry.keys) for entry in self.pair_rows if entry.answer}
        if sheet := self.arrivals.blank_sheet(self.pair_rows, answered):
            self.lines.append(STILL_BLANK.format(sheet.name))
            return [sheet]
        new_documents = self.arrivals.new_documents(self.pair_rows)
        pairs = choose_pairs(self.job, X, graph, ids, self.links, new_documents)
        if not pairs:
            return []
        rows = [NewRow(pair) for pair in pairs]
        return [self.results.add_sheet(*new_sheet(self.sheets, PAIRS, rows))]

    def _ask_names(self, clustering: Clustering) -> list[Path]:
        """The sheets with a blank row for each nameless cluster: old ones, if those will do."""
        rows, old_sheets = rows_to_name(clustering, self.name_rows, self.documents)
        if not rows:
            return old_sheets
        return [self.results.add_sheet(*new_sheet(self.sheets, NAMES, rows))]

    def _add_report(
        self, clustering: Clustering, graph: Graph, boilerplate: dict[str, int]
    ) -> None:
        sections = report_sections(clustering, self.documents, self.links)
        sections += report.gone_section(self.gone_notes)
        sections += report.boilerplate_section(boilerplate)
        answered = [d for link in self.links.answered for d in link.pair]
        drawn = document_map(graph, self.documents.texts, map_groups(clustering), answered)
        page = report.render(f"Clusters of {self.job.source.name}", self.lines, sections, drawn)
        self.results.add_report(f"{self.job.source.stem}_clustered.html", page)

    def _review(self, proposal: Proposal | None) -> tuple[str, ...]:
        """Check a proposed answer as the next run would: see `Outcome.review`."""
        sheets = Sheets(self.job.work_folder, self.sheets.documents, proposal)
        rows = sheets.read(PAIRS)
        links = Links(rows, sheets.documents.with_gone(sheets.gone_texts(rows)))
        if not self.job.error_rate:
            links.refuse_infeasible(self.job.n_clusters)
        return _CHOICES
