"""The files that systems and programs leave among a person's own."""

import re

_LITTER = re.compile(
    r"""
    [.~].*                      # hidden files, macOS's ._ files, and Office's locks
    | .*(~|\.tmp|\.swp)         # an editor's backup, or a save in progress
    | \#.*\#                    # what Emacs saves by itself
    | .*Zone\.Identifier        # Windows' mark on a download, as WSL shows it
    | .*[:\uf03a](com\.(apple|dropbox)\..*|AFP_\w+|encryptable|SmartScreen)  # other such streams
    | Icon[\r\uf00d]            # a folder's icon on macOS, and as Windows spells it
    | (eh)?thumbs\.db | desktop\.ini | __MACOSX | @eaDir | \$RECYCLE\.BIN
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


def is_litter(name: str) -> bool:
    """Whether a file or folder of this name was made by a program, for its own use."""
    return _LITTER.fullmatch(name) is not None
