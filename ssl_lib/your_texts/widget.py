"""The questions of a sheet, one at a time, in JupyterLab."""

import html
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.resources import files
from typing import Any

import ipywidgets as widgets
from IPython import get_ipython
from IPython.display import Javascript, display

from ssl_lib.your_texts.outcome import Outcome
from ssl_lib.your_texts.sheets.editing import ChangedError, Question, open_questions
from ssl_lib.your_texts.sheets.errors import AnswerError
from ssl_lib.your_texts.sheets.kinds import PAIRS
from ssl_lib.your_texts.spelling import OTHER, SKIP

_ENTER = {"event": "submit"}
_LINES = "white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.4"
_BOX = (
    f"{_LINES}; max-height: 18em; overflow-y: auto; padding: 0.7em; margin: 0.3em 0; "
    "border: 1px solid #8888"
)


class Questionnaire(widgets.VBox):
    """Asks what the outcome's sheets leave blank, and saves each answer to its sheet at once.

    An answer that the next run would refuse is not saved.
    """

    def __init__(self, outcome: Outcome) -> None:
        self.review, self.choices = outcome.review, outcome.choices
        self.about_pairs = any(kind is PAIRS for kind, _ in outcome.to_answer)
        self.waiting = [q for kind, path in outcome.to_answer for q in open_questions(kind, path)]
        self.answered: list[tuple[Question, str]] = []
        self.status, self.shown, self.refusal = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.typed = widgets.Text(placeholder=outcome.hint)
        self.save = _after_typing(self._save)
        self.typed.on_msg(self._on_message)
        self.controls, self.known = _row(), _row()
        self.button_looks = {"layout": widgets.Layout(width="auto"), "style": widgets.ButtonStyle()}
        entry = _row(self.typed, self.controls)
        super().__init__([self.status, self.shown, entry, self.known, self.refusal])
        self.add_class("ssl-lib-questions")
        # Papermill stores what a widget holds in the metadata, where clearing outputs leaves it.
        self.attended = _can_be_answered()
        if self.attended:
            self._show()

    def _ipython_display_(self) -> None:
        if self.attended:
            script = (files("ssl_lib.your_texts") / "widget.js").read_text(encoding="utf-8")
            display(Javascript(script))
            display(self._repr_mimebundle_(), raw=True)
        else:
            display({"text/plain": "In JupyterLab, the questions are asked here."}, raw=True)

    def answer(self, text: str) -> None:
        if not self.waiting:
            return
        question = self.waiting[0]
        try:
            choices = self.review(question.proposal(text))
            question.change("", text)
        except ChangedError as error:
            self.waiting.pop(0)
            self._show(f"Not saved: {error}")
        except (ValueError, OSError) as error:
            self._show(f"Not saved: “{text}”.", error)
        else:
            self.choices = choices
            self.answered.append((self.waiting.pop(0), text))
            self.typed.value = ""
            self._show(f"Saved “{text}”.")

    def undo(self) -> None:
        if not self.answered:
            return
        question, text = self.answered[-1]
        try:
            question.change(text, "")
        except (ValueError, OSError) as error:
            self._show("Not undone.", error)
            return
        self.waiting.insert(0, self.answered.pop()[0])
        with suppress(ValueError):  # a fault made elsewhere, which the next answer will report
            self.choices = self.review(None)
        self._show(f"Took back “{text}”.")

    def _on_message(self, _widget: Any, message: Any, _buffers: Any) -> None:
        if message == _ENTER:
            self.save()

    def _save(self) -> None:
        if self.typed.value.strip():
            self.answer(" ".join(self.typed.value.split()))

    def _show(self, news: str = "", error: Exception | None = None) -> None:
        self._renew_buttons()
        texts = self.waiting[0].texts if self.waiting else ()
        self.shown.value = "".join(f'<div style="{_BOX}">{html.escape(t)}</div>' for t in texts)
        reason = error.faults if isinstance(error, AnswerError) else str(error or "")
        self.refusal.value = f'<div style="{_LINES}">{html.escape(reason)}</div>'
        state = "No question is left. Run the notebook again."
        if self.waiting:
            done, question = len(self.answered), self.waiting[0]
            state = f"Question {done + 1} of {done + len(self.waiting)}, from {question.path.name}."
        self.status.value = f"<b>{html.escape(state)}</b> {html.escape(news)}"

    def _renew_buttons(self) -> None:
        """Each question has its own, so that a click which comes late cannot answer the next."""
        old = [*self.controls.children, *self.known.children]
        words = self.choices if self.about_pairs else [OTHER]
        labels = [] if self.about_pairs else self.choices
        self.controls.children = [
            self._button("Save", self.save, bool(self.waiting)),
            *(self._offer(word, word.capitalize()) for word in [*words, SKIP]),
            self._button("Undo", self.undo, bool(self.answered)),
        ]
        self.known.children = [self._offer(label, label) for label in labels]
        for button in old:
            button.disabled = True
            button.close()

    def _offer(self, answer: str, caption: str) -> Any:
        return self._button(caption, partial(self.answer, answer), bool(self.waiting))

    def _button(self, caption: str, action: Callable[[], None], enabled: bool) -> Any:
        button = widgets.Button(description=caption, disabled=not enabled, **self.button_looks)

        def on_click(_: Any) -> None:
            if not button.disabled:
                action()

        button.on_click(on_click)
        return button


def _row(*children: Any) -> Any:
    return widgets.Box(children, layout={"flex_flow": "row wrap"})


def _can_be_answered() -> bool:
    """Whether a person runs the cell. A program that runs a notebook allows it no input."""
    shell = get_ipython()
    if not hasattr(shell, "kernel"):
        return True
    return shell.get_parent()["content"].get("allow_stdin", False)


def _after_typing(action: Callable[[], None]) -> Callable[[], None]:
    """`action`, put off until the browser has sent all that was typed.

    The browser holds letters back while the kernel is behind, but sends Enter or a click at once.
    So a number goes to the browser and back, and returns after the last letter.
    """
    sent, returned = widgets.IntText(), widgets.IntText()
    widgets.jsdlink((sent, "value"), (returned, "value"))
    returned.observe(lambda _: action(), "value")
    return lambda: sent.set_trait("value", sent.value + 1)
