"""Opens reports in real Chromium. A request, a console message or a script error fails the test."""

from pathlib import Path

import pytest

PHONE = {"width": 375, "height": 667}


@pytest.fixture(name="opened")
def opened_fixture(browser):
    complaints, contexts = [], []

    def open_report(report, fragment="", **options):
        path = Path(f"report-{len(contexts)}.html").resolve()
        report.save(path)
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(10_000)
        page.on("request", lambda request: request.url != path.as_uri() and complaints.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert complaints == []
