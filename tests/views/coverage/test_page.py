"""The plots in a browser: in a report, and live."""

import http.client
import json
import queue
import signal
import threading
import time
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from explaining.coverage.written import own_sample, queue_lines, queue_sample
from playwright.sync_api import expect

import riata
from riata.cli import group
from riata.cli.live import live_page
from riata.core.results import Result, Stop, Verdict
from riata.core.samples import Run
from riata.views.coverage.server import LiveServer

MARKUP = "</script><b>bold</b>&amp;"
expect.set_options(timeout=60_000)


@pytest.fixture
def show(page, tmp_path):
    """Opens the report of some files' texts."""

    def open_report(*texts):
        files = [tmp_path / f"{n}.ndjson" for n in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text)
        assert group.run(["coverage", *map(str, files), "--report", str(tmp_path / "r.html")]) == 0
        page.goto((tmp_path / "r.html").as_uri())
        return page

    return open_report


@pytest.fixture
def tab(browser):
    """A tab that can reach loopback."""
    faults = []
    with browser.new_context() as context:
        opened = context.new_page()
        opened.on("pageerror", lambda error: faults.append(error.stack))
        yield opened
    assert not faults


@pytest.fixture
def follow(start_riata):
    """A process that follows `stats.ndjson`, which is not there yet, and its page's address."""
    process = start_riata("coverage", "stats.ndjson", "--follow", "--no-open", "--json")
    return process, json.loads(process.stdout.readline())["url"]


def lines(page, key):
    """The name and the values of each line in a plot."""
    plot = page.locator(f"[data-key={key}] .js-plotly-plot")
    return plot.evaluate("plot => plot.data.filter(t => t.name).map(t => [t.name, t.y])")


def get(url, path, **headers):
    with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


def test_a_report_plots_everything(show):
    page = show(queue_lines(1, 2))
    assert lines(page, "states") == [["distinct", [500, 1000]], ["generated", [1000, 2000]]]
    assert lines(page, "discovery") == [["new states", [500, 500]]]
    assert dict(lines(page, "actions"))["Drop"] == [1, 2]
    assert dict(lines(page, "shares"))["Put"] == [0.6, 0.6]
    assert lines(page, "values") == [["items", [400, 800]], ["open", [2, 2]]]
    assert lines(page, "length") == [["length", [100, 100]]]
    assert lines(page, "retries") == [["retries", [30, 30]]]
    assert page.locator(".caution").all_inner_texts() == [
        "Never taken: Crash.",
        "Rare actions: Drop (0.1%).",
    ]
    page.locator("[data-key=actions]").get_by_title("Drop").click()
    assert lines(page, "actions") == [["Drop", [1, 2]]]


def test_two_runs_share_the_plots_and_names_stay_text(show):
    page = show(queue_lines(1), own_sample(1, distinct=7, actions={MARKUP: 1}).line())
    assert lines(page, "discovery") == [["new states", [500]], ["new states", [7]]]
    assert MARKUP in page.locator("[data-key=actions] .name").all_inner_texts()
    assert MARKUP in page.inner_text(".coverage-differences")


def test_the_report_of_a_failed_simulation_has_the_trace_and_the_plots(page, repository, tmp_path):
    words = ["--seed", "1", "--engine", "interpreted", "--report", str(tmp_path / "r.html")]
    assert group.run(["simulate", str(repository / "examples" / "Lease.tla"), *words]) == 12
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator("#summary")).to_contain_text("NoLostUpdate fails")
    page.keyboard.press("]")
    assert {name for name, _ in lines(page, "values")} == {"lease", "worker", "counter", "writes"}
    expect(page.locator(".panel-story")).to_be_hidden()
    page.keyboard.press("[")
    expect(page.locator(".panel-story")).to_be_visible()
    expect(page.locator("#whole")).to_be_hidden()


def test_the_page_takes_the_theme_of_an_editor(show):
    page = show(queue_lines(1))
    page.evaluate("document.body.dataset.vscodeThemeKind = 'vscode-dark'")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")
    expect(page.locator(".xtick text").first).to_have_css("fill", "rgb(230, 233, 238)")


def test_the_live_page_follows_a_file(follow, tab, tmp_path):
    process, url = follow
    tab.goto(url)
    runs = tab.locator(".coverage-runs")
    expect(runs).to_contain_text("no samples yet")
    with (tmp_path / "stats.ndjson").open("w") as file:

        def append(text, shown):
            print(text, end="", file=file, flush=True)
            expect(runs).to_contain_text(shown)
            return dict(lines(tab, "states"))["generated"]

        assert append(queue_lines(1) + queue_lines(2)[:50], "1,000") == [1000]
        assert append(queue_lines(2)[50:] + queue_lines(3)[:50], "2,000") == [1000, 2000]
        assert append(queue_lines(9, seed=2), "run 2 of 2") == [9000]
        expect(tab.locator(".coverage-problem")).to_have_count(0)
        print("noise", file=file)
    expect(tab.locator(".coverage-problem")).to_contain_text("stats.ndjson:4:1: skipped a line")
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    expect(tab.get_by_role("status")).to_have_text("Not connected")


def test_the_live_page_gives_the_verdict_and_leads_to_the_report(tab, monkeypatch, repository):
    monkeypatch.delenv("BROWSER", raising=False)
    monkeypatch.setattr("riata.cli.live._LONGEST_STAY", 0)
    result = riata.check(repository / "examples" / "Lease.tla", engine="interpreted")
    run, verdict = Run([queue_sample(1)]), tab.locator(".coverage-verdict")
    with live_page("Lease.tla", run) as live:
        tab.goto(live.url)
        expect(tab.get_by_role("status")).to_have_text("Live")
        run.add(queue_sample(2))
        live.conclude(result)
        expect(tab.get_by_role("status")).to_have_text("Failed")
        assert dict(lines(tab, "states"))["generated"] == [1000, 2000]
        tab.get_by_role("link", name="Open the report").click()
        expect(tab.locator(".panel-story")).to_contain_text("NoLostUpdate fails")
        with tab.expect_request_finished(lambda request: request.url.endswith("/report")):
            tab.goto(live.url)
        expect(verdict).to_contain_text("NoLostUpdate is violated")
    with tab.expect_download() as saved:
        tab.get_by_role("link", name="Save the report").click()
    assert "NoLostUpdate fails" in saved.value.path().read_text()
    expect(tab.get_by_role("status")).to_have_text("Failed")


def test_the_page_of_a_run_that_has_ended_can_be_reloaded(tab, monkeypatch):
    urls, done = queue.Queue(), threading.Event()
    monkeypatch.setenv("BROWSER", "own")
    monkeypatch.setattr("webbrowser.open", urls.put)
    monkeypatch.setattr("riata.views.coverage.server._PATIENCE", 60)
    monkeypatch.setattr(LiveServer, "is_watched", property(lambda _: not done.is_set()))
    monkeypatch.setattr("riata.cli.live._LONGEST_STAY", 600)

    def simulate():
        with live_page("Queue.tla", Run([queue_sample(1)])) as live:
            live.conclude(Result(Verdict.OK))

    (thread := threading.Thread(target=simulate, daemon=True)).start()
    with tab.expect_request_finished(lambda request: request.url.endswith("/report")):
        tab.goto(urls.get(timeout=60))
    tab.reload()
    expect(tab.locator(".coverage-verdict")).to_contain_text("No error found.")
    done.set()
    thread.join(60)
    assert not thread.is_alive()


def test_a_click_on_the_legend_counts_though_the_plot_is_redrawn_meanwhile(show):
    page = show(queue_lines(1, 2))
    legend = page.locator("[data-key=actions]")
    legend.get_by_title("Drop").hover()
    page.mouse.down()
    legend.get_by_title("Put").evaluate("row => row.click()")
    page.mouse.up()
    assert [name for name, _ in lines(page, "actions")] == ["Drop"]
    legend.get_by_title("Put").click(click_count=3)
    assert [name for name, _ in lines(page, "actions")] == ["Put"]


def test_a_short_simulation_waits_for_the_browser_it_started(monkeypatch):
    seen = queue.Queue()

    def late_browser(url):
        time.sleep(0.5)
        seen.put(json.loads(get(url, "/data")[1]))
        get(url, "/report")

    monkeypatch.setenv("BROWSER", "late")
    monkeypatch.setattr("webbrowser.open", late_browser)
    with live_page("Queue.tla", Run([queue_sample(1)])) as live:
        live.conclude(Result(Verdict.UNKNOWN, stopped=Stop.INTERRUPTED))
    assert seen.get(timeout=10)["ending"]["status"] == "Stopped"


def test_the_server_gives_only_its_page_and_only_under_its_own_name(follow):
    _, url = follow
    assert urlsplit(url).hostname == "127.0.0.1"
    assert get(url, "/data")[0] == get(url, "/data", Host="localhost:8000")[0] == 200
    assert get(url, "/data", Host="other.example")[0] == 403
    assert get(url, "/stats.ndjson")[0] == get(url, "/report")[0] == 404
