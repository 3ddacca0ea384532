"""What a round tells the person about the boilerplate that it set aside."""

from collections.abc import Mapping

from ssl_lib.your_texts.report import SHOWN, Section, excerpt

_PRINTED = 10  # passages; the report lists more


def boilerplate_lines(passages: Mapping[str, int]) -> list[str]:
    if not passages:
        return []
    commonest = list(passages.items())[:_PRINTED]
    listed = "".join(f"\n  {count:,} × {excerpt(passage, 80)}" for passage, count in commonest)
    return [
        f"Passages set aside as boilerplate: {len(passages):,}. If they do tell your texts apart, "
        f"set `keep_boilerplate` to True. The commonest:{listed}"
    ]


def boilerplate_section(passages: Mapping[str, int]) -> list[Section]:
    if not passages:
        return []
    explanation = (
        "Many texts share these passages, whatever their subject, so they decide nothing. A text "
        "that holds nothing else is left blank."
    )
    commonest = list(passages.items())[: 3 * SHOWN]
    rows = [(excerpt(passage), f"{count:,}") for passage, count in commonest]
    return [Section("Set aside as boilerplate", explanation, ["Passage", "Times"], rows)]
