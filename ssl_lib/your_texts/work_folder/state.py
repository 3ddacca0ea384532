"""What a round remembers for the next, in label.json or cluster.json. It holds no answer.

A document is named by its key (see `documents.py`). An alias is a field's name in the file.
"""

import json
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ssl_lib._utils.atomic_files import content_of

FORMAT = 1


class Place(BaseModel):
    """Where the texts are. `sheet` is empty unless the file is a workbook."""

    file: str
    sheet: str
    column: str


class Source(BaseModel):
    """The texts that a folder serves."""

    place: Place
    n_rows: int
    digest: str  # of their sorted keys


class State(BaseModel):
    """What both kinds of round remember."""

    model_config = ConfigDict(extra="allow")  # keep any field that a later version has added
    file_name: ClassVar[str]

    format: int = FORMAT
    # The folders of version 0.1.0 have neither a source nor arrivals.
    source: Source | None = None
    # For each key, the number of the first sheet that could have asked about it.
    arrivals: dict[str, int] = {}
    # The `model_` of the last round's TextEncoder. A folder that does not say had no default model.
    encoder: str = "words"
    # The digest of each table that we wrote, by file name. Any other content is a person's edit.
    tables: dict[str, str] = {}
    # The digests of the tables that those replaced, which a killed round may leave in place.
    replaced: dict[str, str] = {}

    @classmethod
    def parse(cls, path: Path, content: bytes | None) -> Self:
        """The state in the file's `content`, or an empty one if there is no file."""
        if content is None:
            return cls()
        damaged = ValueError(f"{path} is damaged. Delete it; it holds no answer")
        try:
            fields = json.loads(content)
            stored_format = fields["format"]
        except (ValueError, KeyError, TypeError):
            raise damaged from None
        if stored_format != FORMAT:
            raise ValueError(f"{path} was written by a later ssl_lib. Upgrade it")
        try:
            return cls.model_validate(fields)
        except ValidationError:
            raise damaged from None

    def to_json(self) -> bytes:
        return json.dumps(self.model_dump(by_alias=True)).encode()

    def known_keys(self) -> set[str]:
        """The texts that earlier rounds have met."""
        return set(self.arrivals)


def stored_state(folder: Path, kind: type[State]) -> State:
    path = folder / kind.file_name
    return kind.parse(path, content_of(path))


class LabelState(State):
    file_name = "label.json"

    # The keys that rounds have put on labels sheets, unlike those that the person pasted in.
    asked: list[str] | None = None

    def known_keys(self) -> set[str]:
        return set(self.arrivals or self.asked or ())


class ClusterState(State):
    """The latest clusters, and those from which they were started.

    A round starts from the clusters that the person last saw, so that they stay familiar. But a
    rerun with nothing changed must repeat its result. So the start moves on only when the
    `fingerprint` changes, or another count is asked for.

    A cluster's id counts from 1, and is never used twice. The id 0 is no cluster.
    """

    file_name = "cluster.json"

    # A digest of all that decides the clusters: the texts, the links and the method.
    fingerprint: str | None = Field(default=None, alias="inputs")
    # The last `n_clusters` that the person set. Leaving it set does not undo a merge.
    requested_count: int | None = Field(default=None, alias="asked")
    # The number of clusters to fit, before any merge by name. None asks for a proposal.
    n_clusters: int | None = None

    # Each key's cluster in the latest result, and the highest id given out so far.
    ids: dict[str, int] = {}
    highest_id: int = Field(default=0, alias="ids_used")
    # The same two, for the result from which the latest one started.
    start_ids: dict[str, int] = Field(default={}, alias="before")
    start_highest_id: int = Field(default=0, alias="ids_before")

    def known_keys(self) -> set[str]:
        return set(self.arrivals or self.ids)

    def begin_round(self, fingerprint: str, keys: list[str], requested_count: int | None) -> None:
        """Settle the start and `n_clusters`. A new start makes the merges so far permanent."""
        count_changed = requested_count not in (None, self.requested_count)
        if fingerprint == self.fingerprint and not count_changed:
            return
        self.fingerprint = fingerprint
        self.start_ids = self.ids
        self.start_highest_id = self.highest_id
        surviving = {self.ids.get(key, 0) for key in keys} - {0}
        if count_changed:
            self.requested_count = requested_count
            self.n_clusters = requested_count
        elif surviving:
            self.n_clusters = len(surviving)
        else:
            self.n_clusters = requested_count

    def end_round(self, ids: dict[str, int], unmerged_ids: list[int]) -> None:
        """Record each key's cluster. `unmerged_ids` has the id of each cluster that was fitted."""
        self.ids = ids
        self.n_clusters = len(unmerged_ids)
        self.highest_id = max(self.start_highest_id, *unmerged_ids)
