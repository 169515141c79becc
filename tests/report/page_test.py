"""Clicks through a page from disk in headless Chromium. Usage: page_test.py SCENARIO FILE"""
import os
import pathlib
import shutil
import sys
import tempfile

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

SHOWN = ".panel:not([hidden]) "
CURRENT = SHOWN + ".variant:not([hidden]) "


def start_browser(folder):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage", "window-size=1400,900",
                 "host-resolver-rules=MAP * ~NOTFOUND", f"user-data-dir={folder}"):
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {"download.default_directory": os.getcwd()})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    def __init__(self, browser):
        self.browser = browser

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def text(self):
        return self.one(SHOWN).get_property("innerText")

    def wait_until(self, condition):
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: condition())

    def follow(self, selector, view):
        self.one(selector).click()
        self.wait_until(lambda: self.one(SHOWN).get_attribute("data-view") == view)

    def open(self, view):
        self.follow(f"nav a[href='#{view}']", view)

    def column(self, name):
        return self.browser.execute_script(
            "const heading = arguments[0];"
            "return Array.from(heading.closest('table').tBodies[0].rows,"
            "                  (row) => Number(row.cells[heading.cellIndex].dataset.v || 0));",
            self.one(CURRENT + f"th[data-column={name}]"))


def every_view_opens(page):
    for view in [link.get_attribute("hash")[1:] for link in page.all("nav a")]:
        page.open(view)
        assert len(page.all(SHOWN)) == 1 and page.text().strip(), view
    assert not page.all("th:not(:has(.term))"), "a column has no help"


def issue_leads_to_loop_and_source(page):
    page.open("issues")
    page.all(CURRENT + ".groups button")[1].click()
    group = page.one(CURRENT + ".groups [aria-pressed=true]").text
    cards = page.all(CURRENT + ".card:not([hidden])")
    assert cards and all(card.get_attribute("data-group") in group for card in cards)
    page.follow(CURRENT + ".card a[href^='#loop/']", "loop")
    assert "operator<<" in page.text() and page.all(SHOWN + "article") and page.all(SHOWN + "svg")
    assert "<img src=x onerror=" in page.one(SHOWN + ".listing").text
    page.follow(SHOWN + ".facts a[href^='#source/']", "source")
    assert "for (long" in page.one(SHOWN + "tr.chosen").text
    page.browser.back()
    page.wait_until(lambda: page.one(SHOWN).get_attribute("data-view") == "loop")


def front_page_leads_to_its_issues(page):
    page.open("overview")
    assert {"Run length", "Samples", "Debug information", "Binding"} == {
        term.text for term in page.all(SHOWN + ".checks dt")}
    title = page.one(SHOWN + ".card h3 a").text
    page.follow(SHOWN + ".card h3 a", "issues")
    assert page.one(CURRENT + ".card.chosen h3 a").text == title
    page.open("source")
    page.follow(CURRENT + "a.number", "issues")


def caches_can_be_chosen(page):
    page.open("loops")
    choice = Select(page.one("#cache-choice select"))
    opening = page.column("fetches")
    level = choice.first_selected_option.text.split()[-1]
    next(option for option in choice.options if option.text.startswith(level)).click()
    assert page.column("fetches") == opening, "the page must open at the level that it names"
    choice.select_by_index(1)
    nearest = sum(page.column("fetches"))
    choice.select_by_index(len(choice.options) - 1)
    assert nearest > sum(page.column("fetches"))
    choice.select_by_index(0)

    page.open("curves")
    cursor = page.one(CURRENT + ".cursor").get_attribute("d")
    page.one(CURRENT + "input[type=range]").send_keys(Keys.HOME)
    assert page.one(CURRENT + "output").text == "8 KiB"
    assert page.one(CURRENT + ".cursor").get_attribute("d") != cursor
    page.one(CURRENT + "button.save").click()
    page.wait_until(lambda: list(pathlib.Path().glob("*.svg")))


def tables_sort_and_explain(page):
    page.open("functions")
    heading = page.one(CURRENT + "th[data-column=total_s]")
    heading.click()
    totals = page.column("total_s")
    assert totals == sorted(totals, reverse=True) and totals[0] > totals[-1]
    heading.click()
    assert page.column("total_s") == sorted(totals)
    webdriver.ActionChains(page.browser).move_to_element(page.one(CURRENT + "th .term")).perform()
    assert "function" in page.one("#tip").text.lower()


def flame_graph_zooms(page):
    page.open(page.one(".panel:has(.flame)").get_attribute("data-view"))
    frame = page.one(SHOWN + ".frame[data-name*='operator<<']")
    frame.click()
    assert float(frame.find_element(By.TAG_NAME, "rect").get_attribute("width")) == 1099


def serial_program(page):
    assert page.one("h1").text == os.environ["AWKWARD_LABEL"]
    assert page.one(".verdict").text and "How far to trust" in page.text()
    for step in (every_view_opens, front_page_leads_to_its_issues, issue_leads_to_loop_and_source,
                 caches_can_be_chosen, tables_sort_and_explain, flame_graph_zooms):
        step(page)
    assert page.browser.title.startswith("=HYPERLINK") and not page.all("img, i")


def mpi_program(page):
    assert page.one(SHOWN).get_attribute("data-view") == "traffic"
    assert len(page.all(SHOWN + "rect:has(title)")) == 2
    page.open("overview")
    assert "MPI" in page.one(SHOWN + "svg").text and "load balance" in page.text().lower()
    every_view_opens(page)


def main():
    with tempfile.TemporaryDirectory() as folder, start_browser(folder) as browser:
        browser.get(pathlib.Path(sys.argv[2]).resolve().as_uri())
        globals()[sys.argv[1]](Page(browser))
        assert not browser.execute_script("return performance.getEntriesByType('resource').length")
        messages = browser.get_log("browser")
        assert not messages, messages


if __name__ == "__main__":
    main()
