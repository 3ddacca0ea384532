"""Writing systems, as Unicode properties for the `regex` package."""

# Scripts without spaces; and Korean, whose spaces enclose a word together with its particles.
UNSPACED_SCRIPTS = (
    r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
)
