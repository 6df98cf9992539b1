"""Page state ("choices"), kept in the URL's query string so that a link restores the view.

A link, Back or a reload sets them from the address, and a control changes them one at a time. The
page reads them as it draws, and `finish` writes those that it read into the address again.

A tab also remembers each page's last choices, for the top menu to return to. Uploads, half-filled
forms and open questions are not choices.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from urllib.parse import parse_qs, urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

Choices = dict[str, list[str]]
WORDINGS = ("caption", "wording_2", "wording_3", "wording_4", "wording_5")


@dataclass
class _Rerun:
    """What one pass over the page has found out so far.

    Attributes:
        is_arrival: Whether a link, Back, a reload or the menu started it.
        shown: Each choice that the page has read, as it goes into the address. A default is empty.
        notices: What the page must say about choices that no longer exist.
        context: By page, or "" for all pages, the choices that a link to it keeps.
    """

    is_arrival: bool = False
    shown: Choices = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    context: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass
class _Tab:
    """The state of one browser tab.

    Attributes:
        page: The open page.
        choices: Its choices.
        remembered: The last choices of each page, with those that its last view did not show.
        before_menu: What `remembered` held before the menu opened this page, until the user makes
            a choice on it.
        must_reopen: Whether the menu must open the page again, because the tab now remembers more.
        addressed: The choices that the address names, and that must not be replaced silently.
        gone: Those of them that name something which does not exist.
        changed: The choices that a control has changed since the page was last drawn whole.
        pressed: The buttons that were pressed since then, and that the page has not acted on.
    """

    page: str = ""
    choices: Choices = field(default_factory=dict)
    remembered: dict[str, Choices] = field(default_factory=dict)
    before_menu: dict[str, Choices] | None = None
    must_reopen: bool = False
    addressed: set[str] = field(default_factory=set)
    gone: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)
    pressed: set[str] = field(default_factory=set)
    rerun: _Rerun = field(default_factory=_Rerun)


def _tab() -> _Tab:
    tab: _Tab = st.session_state.setdefault("tab", _Tab())
    return tab


def begin(page: str, from_menu: Callable[[str], Choices]) -> None:
    """Settles the page's choices, before it draws. `from_menu` gives those for a menu's click."""
    tab, request = _tab(), get_script_run_ctx()
    assert request
    is_by_address = request.is_history_navigation or not tab.page
    is_by_menu = page != tab.page or tab.must_reopen
    tab.rerun, tab.must_reopen = _Rerun(is_arrival=is_by_address or is_by_menu), False
    if is_by_address:
        tab.choices = parse_qs(request.query_string, keep_blank_values=True)
        tab.addressed, tab.before_menu = set(tab.choices), None
    elif is_by_menu:
        tab.choices, tab.addressed = from_menu(page), set()
        if tab.before_menu is None:
            tab.before_menu = deepcopy(tab.remembered)
    if tab.rerun.is_arrival:
        tab.page, tab.gone, tab.changed, tab.pressed = page, set(), set(), set()


def finish() -> None:
    """Writes the choices that the page has read into the address, and remembers all of them."""
    tab = _tab()
    address = {key: values for key, values in tab.rerun.shown.items() if values}
    known = tab.remembered.get(tab.page, {}) | tab.choices
    not_shown = {key: values for key, values in known.items() if key not in tab.rerun.shown}
    tab.choices = tab.remembered[tab.page] = not_shown | address
    tab.addressed, tab.changed, tab.pressed = set(address), set(), set()
    st.query_params.from_dict(address)


def page() -> str:
    """Returns the name of the open page."""
    return _tab().page


def is_arrival() -> bool:
    """Returns whether the user has just come to this view, and not changed a control in it."""
    return _tab().rerun.is_arrival


def peek(key: str) -> list[str]:
    """Returns a choice's values, without putting it in the address. Callbacks use this."""
    return list(_tab().choices.get(key, []))


def show(key: str, values: Sequence[str]) -> None:
    """Gives a choice these values in the address. With none, the address leaves it out."""
    if key not in _tab().gone:
        _tab().rerun.shown[key] = list(values)


def shown(key: str) -> str:
    """Returns the value that the address will hold, of a choice that the page has read."""
    return next(iter(_tab().rerun.shown.get(key, [])), "")


def get(key: str) -> str:
    """Returns a choice's first value, or "", and keeps the choice in the URL.

    It is for choices that links and clicks make, such as the open video.
    """
    return next(iter(get_all(key)), "")


def get_all(key: str) -> list[str]:
    """Returns a choice's values without repeats or empty ones, and keeps them in the URL."""
    values = list(dict.fromkeys(filter(None, peek(key))))
    show(key, values)
    return values


def report_gone(key: str, notice: str) -> None:
    """Has the page say that a choice names something which does not exist.

    The address keeps the choice until a control changes, so a reload says the same. A choice that
    was only carried over, as from another data set, is dropped with no notice.
    """
    tab = _tab()
    if key in tab.addressed:
        tab.gone.add(key)
        tab.rerun.shown[key] = peek(key)
        tab.rerun.notices.append(notice)


def notices() -> list[str]:
    """Returns what `report_gone` was told in this rerun."""
    return _tab().rerun.notices


def put(key: str, value: str | Sequence[str], of_page: str = "") -> None:
    """Sets a choice of the open page, or of the page that it names."""
    tab, values = _tab(), [value] if isinstance(value, str) else list(value)
    if of_page and of_page != tab.page:  # A box sent its text just as its page was left.
        tab.remembered.setdefault(of_page, {})[key] = values
        return
    reset(*tab.gone)
    tab.gone, tab.before_menu = set(), None
    tab.choices[key] = values
    tab.changed.add(key)


def press(key: str) -> None:
    """Records that a button of the open page was pressed."""
    _tab().pressed.add(key)


def take_press(key: str) -> bool:
    """Returns True once for each recorded press of a button."""
    pressed = _tab().pressed
    was_pressed = key in pressed
    pressed.discard(key)
    return was_pressed


def assume(**choices: str) -> None:
    """Sets choices as if the address had named them."""
    tab = _tab()
    tab.choices |= {key: [value] for key, value in choices.items()}
    tab.addressed |= set(choices)


def reset(*patterns: str) -> None:
    """Returns choices to their defaults. A `*` in a pattern stands for any text."""
    choices = _tab().choices
    for key in matching(choices, patterns):
        del choices[key]


def matching(keys: Iterable[str], patterns: Sequence[str]) -> list[str]:
    """Returns the keys that fit any of the patterns of `reset`."""
    return [key for key in keys if any(key == one or fnmatchcase(key, one) for one in patterns)]


def carry_over() -> None:
    """Lets the other choices fall back to their defaults silently, after a change of scope."""
    _tab().addressed = set()


def was_changed(*keys: str) -> bool:
    """Returns whether `put` has set any of these choices since the page was last drawn."""
    return not _tab().changed.isdisjoint(keys)


def remembered() -> dict[str, Choices]:
    """Returns what the tab remembers, by page. Other names hold choices that pages share."""
    return _tab().remembered


def recall(key: str, *companions: str) -> None:
    """Takes a choice and its companions from the page's last visit, if the address has none.

    This is for the user's own work, such as pins or a board, which links from other pages omit.
    """
    tab = _tab()
    last = tab.remembered.get(tab.page, {})
    if key not in tab.choices and key in last:
        tab.choices |= {name: last[name] for name in (key, *companions) if name in last}


def take_remembered(earlier: dict[str, Choices]) -> None:
    """Adds what the tab remembered before a reload. Newer choices stay as they are."""
    tab = _tab()
    if tab.before_menu is not None:
        # The menu was quicker, so the page fell back on defaults that the user never chose.
        tab.remembered, tab.must_reopen = earlier | tab.before_menu, True
        tab.before_menu = None
        return
    for name, choices in earlier.items():
        if name == tab.page:
            newer = {*tab.rerun.shown, *tab.choices}
            tab.choices |= {key: values for key, values in choices.items() if key not in newer}
        else:
            tab.remembered.setdefault(name, choices)


def must_reopen() -> bool:
    """Returns whether `take_remembered` needs the whole page to be drawn again."""
    return _tab().must_reopen


def keep_in_links(*pages: str, **choices: str) -> None:
    """Has `link` add these choices to links that lead to these pages, or with none to any page."""
    for name in pages or [""]:
        _tab().rerun.context.setdefault(name, {}).update(choices)


def link(to_page: str, /, **choices: object) -> str:
    """Returns an address with only these choices, on the current data set unless one is named."""
    if "dataset" not in choices:
        context = _tab().rerun.context
        choices = context.get("", {}) | context.get(to_page, {}) | choices
    return f"./{'' if to_page == 'score' else to_page}?{urlencode(choices, doseq=True)}"


def change(**choices: object) -> str:
    """Returns a query string that holds only `choices`, for a link within the open page.

    When the link is followed, `browser.js` merges it into the current URL and drops each empty
    choice.
    """
    return "?" + urlencode(
        {key: "" if value == [] else value for key, value in choices.items()}, doseq=True
    )


def wordings(captions: Sequence[str]) -> dict[str, str]:
    """Spreads one video's captions over the Score page's text boxes, and returns each box's text.

    The last box takes all the captions that remain, one a line.
    """
    last = len(WORDINGS) - 1
    texts = [*captions[:last], "\n".join(captions[last:])]
    return dict.fromkeys(WORDINGS, "") | dict(zip(WORDINGS, texts, strict=False))
