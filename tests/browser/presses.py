"""Makes `click` and `tap` do as a person does when the page says "not sent": press again.

The page refuses a press on a button that has just moved (see steady.js). Playwright waits until
the button is enabled, but it can move between that look and the press: a status may arrive, and
Playwright itself scrolls on three attempts in four, which shifts a sticky row of buttons.

A test of the refusal itself uses `page.mouse`, a script or `force=True`, which are left alone.
"""

from contextlib import contextmanager
from unittest.mock import patch

from playwright.sync_api import Error, Locator, expect

MOST_PRESSES = 5  # a button that never comes to rest is the page's fault

# For `add_init_script`. The window hears a click after the button has dealt with it.
NOTE_REFUSALS = """
addEventListener("pointerdown", () => { window.pressRefused = false; }, true);
addEventListener("click", ({ target }) => {
  if (!target.matches("[data-steady]") || document.getElementById("notice").hidden) return;
  const title = document.getElementById("notice-title").textContent;
  window.pressRefused = title === `${target.textContent} not sent.`;
});
"""

# The notice is closed, so that it cannot be taken for the answer to the next press.
_TAKE_REFUSAL = """() => {
  const refused = window.pressRefused;
  window.pressRefused = false;
  if (refused) document.getElementById("notice-close").click();
  return refused;
}"""


@contextmanager
def pressing_again():
    with (
        patch.object(Locator, "click", _until_taken(Locator.click)),
        patch.object(Locator, "tap", _until_taken(Locator.tap)),
    ):
        yield


def _until_taken(press):
    def press_until_taken(locator, **options):
        for _ in range(MOST_PRESSES):
            press(locator, **options)
            if options.get("force") or not _was_refused(locator.page):
                return
            expect(locator).to_be_enabled()  # which, unlike a press, waits without scrolling
        raise AssertionError(f"{locator} moved under each of {MOST_PRESSES} presses")

    return press_until_taken


def _was_refused(page):
    try:
        return page.evaluate(_TAKE_REFUSAL)
    except Error as error:
        if "context was destroyed" not in error.message:
            raise
        return False  # the press has led to another page
