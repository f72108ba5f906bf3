"""The page of halogen view, in headless Chromium."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import command

import halogen as hg

webdriver = pytest.importorskip("selenium.webdriver")
from selenium.webdriver.chrome.service import Service  # noqa: E402
from selenium.webdriver.support.ui import Select, WebDriverWait  # noqa: E402

Keys = webdriver.Keys
MARKUP = "</script><img src=x onerror=alert(1)><b>&amp;"


class Pond(hg.Model):
    class Cell:
        level: np.float64
        wave: np.complex64
        visits: np.int32

    class Monitors:
        highest: float

    stencil = hg.star(2, 1)
    rise: float = 0.001

    def active(self, n):
        return n.position().x > 0

    def initial(self, site):
        x, y = site.position
        return self.Cell(101325 + 1e-4 * (x + 100 * y), 1e-30 * (3 * x + 4j * x), 2_000_001 * y)

    def update(self, n):
        return self.Cell(level=n(0, 0).level + self.rise)

    def monitors(self, sim):
        return self.Monitors(sim.max("level"))


def run(program, *arguments, status=0):
    done = subprocess.run(command(program, *arguments), capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromedriver"):
        pytest.skip("there is no chromedriver")
    options = webdriver.ChromeOptions()
    quiet = "gpu quic background-networking component-update sync".split()
    for flag in [
        "headless",
        "no-first-run",
        "window-size=1366,900",
        *(f"disable-{q}" for q in quiet),
    ]:
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, *arguments):
        """Returns what the tool says."""
        said = run("halogen", "view", *arguments, "-o", "run.html")
        self.browser.get(Path("run.html").absolute().as_uri())
        self.wait(lambda: not self["trouble"].is_displayed())
        return said

    def __getitem__(self, name):
        return self.browser.find_element("id", name)

    def wait(self, condition):
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: condition())

    def choose(self, name, text):
        """As a person does, since a driver's click on an option gives no input event."""
        options = [option.text for option in Select(self[name]).options]
        self[name].send_keys(Keys.HOME, *[Keys.DOWN] * options.index(text))

    def point(self, across, up):
        """At those shares of the plot's frame. Returns as `reading`."""
        frame = self["picture"].find_element("css selector", ".nsewdrag")
        x, y = (across - 0.5) * frame.rect["width"], (0.5 - up) * frame.rect["height"]
        self.browser.execute_script("document.getElementById('readout').textContent = ''")
        moves = webdriver.ActionChains(self.browser, duration=0)
        moves.move_to_element(self["model"]).pause(0.1)
        moves.move_to_element_with_offset(frame, x, y).perform()
        self.wait(lambda: self["readout"].text)
        return self.reading()

    def reading(self):
        """The value, its place and its cell."""
        value, place, cell = re.fullmatch(
            r".* = (\S+) at (.*), in cell \((.*)\)", self["readout"].text
        ).groups()
        return (
            float(value),
            [float(each.split(" = ")[1]) for each in place.split(", ")],
            tuple(map(int, cell.split(", "))),
        )

    def lines(self):
        """Of each chart: the names and last values of its lines."""
        return self.browser.execute_script(
            "return [...document.querySelectorAll('.chart')].map("
            "(chart) => chart.data.map((line) => [line.name, line.y.at(-1)]))"
        )


@pytest.fixture
def page(browser):
    yield Page(browser)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_a_run_by_pointer_and_keyboard(page):
    def events(sim):
        sim.every(10, hg.Probes("out", [(7, 3), (21, 9)], fields="level", names=[MARKUP, "east"]))

    options = {"spacing": 2, "dt": 0.5, "length_unit": "m", "backend": "cpu", "events": events}
    options |= {"snapshot_every": 10, "monitor_every": 10, "checkpoint_every": 10, "restart": "out"}
    hg.run(Pond, size=(12, 8), steps=20, argv=[], **options)
    hg.run(Pond, size=(12, 8), steps=30, argv=["--rise", "0.002"], **options)
    with h5py.File("out/checkpoint_00000020.hdf", "r+") as file:
        file["level"][3, 3] = 0
    with h5py.File("out/snapshot_00000030.hdf", "r+") as file:
        file["halogen/notes"].attrs["remark"] = MARKUP
        file["halogen/notes"].attrs["y_long_name"] = MARKUP
    assert len(page.open("out").splitlines()) == 1

    assert page["moment"].text == "step 30, time 15"
    assert page.point(3.5 / 12, 5.5 / 8) == (101325.0903, [7, 11], (3, 5))
    assert np.isnan(page.point(0.5 / 12, 0.5)[0])
    assert {"x (m)", f"{MARKUP} (m)", "level"} <= set(page["picture"].text.splitlines())

    page["picture"].send_keys(Keys.RIGHT, Keys.RIGHT, Keys.SHIFT, Keys.UP)
    page["frame"].send_keys(Keys.LEFT)
    assert page.reading() == (101325.0902, [5, 15], (2, 7))
    page.choose("field", "visits")
    assert page.reading()[0] == pytest.approx(14_000_007, rel=1e-5)
    page.choose("field", "wave")
    assert page.reading()[0] == 1e-29
    page.choose("part", "imaginary")
    assert page.reading()[0] == 8e-30

    page["frame"].send_keys(Keys.HOME)
    assert page["moment"].text == "step 0, time 0"
    page["play"].click()
    page.wait(lambda: page["moment"].text.startswith("step 30") and page["play"].text == "Play")

    assert "rise 0.002" in page["parameters"].text
    assert "rise had changed from 0.001 to 0.002" in page["changes"].text
    damaged, sound = page["checkpoints"].text.split("checkpoint_")[1:]
    assert "wrong checksum of level" in damaged and "verifies" in sound
    (highest,), (marked, east) = page.lines()
    assert highest == ["highest", pytest.approx(101325.1111, abs=1e-6)]
    assert east == ["east", pytest.approx(101325.081, abs=1e-6)] and marked != east
    assert MARKUP in page["curves"].text
    page["notes"].find_element("tag name", "summary").send_keys(Keys.ENTER)
    assert MARKUP in page["notes"].text and not page.browser.find_elements("tag name", "img")


def test_members_while_the_run_goes_on(page):
    sim = hg.Simulator(Pond(rise=[0.001, 0.002, 0.003]), (12, 8), members=3, backend="cpu")
    sim.every(5, hg.Snapshots("out"))
    sim.every(5, hg.Probes("out", [(1, 0)], fields=["level", "wave"]))
    sim.run_to(10)
    Path("out/monitors.csv").write_text(
        "step,time,member,m\n0,0,0,5\n0,0,1,6\n0,0,2,7\n5,5,0,8\n5,5,1"
    )
    Path("out/snapshot_00000015.hdf").write_text("half")
    assert "leaves out 1 snapshot" in page.open("out")
    page.choose("member", "2, rise = 0.003")
    assert page.point(1.5 / 12, 0.5 / 8)[0] == 101325.0301
    values = [value for ((_, value),) in page.lines()]
    assert values == pytest.approx([7, 101325.0301, 3e-30, 4e-30], rel=1e-7, abs=0)
    assert "has 3 members" in run("halogen", "view", "out", "-m", 3, "-o", "a.html", status=2)

    Path("cell.html").write_text(hg.view("out", fields="level", member=1)._repr_html_())
    page.browser.get(Path("cell.html").absolute().as_uri())
    page.browser.switch_to.frame(0)
    page.wait(lambda: not page["trouble"].is_displayed())
    assert (page["field"].text, page["member"].text) == ("level", "1, rise = 0.002")
    page.browser.switch_to.default_content()
    with pytest.raises(hg.InputError, match="depth"):
        hg.view("out", fields="depth")


def test_planes_of_a_stretched_checkpoint(page):
    run("channel", "--size", "8x12x6", "--steps", 2, "--checkpoint-every", 2, "--backend", "cpu")
    page.open("out/checkpoint_00000002.hdf")
    with h5py.File("out/checkpoint_00000002.hdf") as file:
        v, edges, z = file["v"][()], file["halogen/edges_y"][()], file["z"][()]
        offset = file["v"].attrs["offset"][1]
    page.choose("field", "pressure")
    # A tenth of the way between the walls lies in the third cell, as those there are thin.
    assert page.point(0.3, 0.1)[2] == (2, np.searchsorted(edges, -0.8) - 1, 3)
    page.choose("field", "v")
    page.choose("normal", "y-z")
    page["depth"].send_keys(Keys.HOME, Keys.RIGHT)
    page["picture"].send_keys(Keys.UP, Keys.LEFT, Keys.UP)
    value, place, cell = page.reading()
    assert cell == (1, 5, 4) and value == pytest.approx(v[4, 5, 1], rel=1e-5)
    assert place[1:] == pytest.approx([edges[5] + (0.5 + offset) * (edges[6] - edges[5]), z[4]])
    assert "verifies" in page["checkpoints"].text


def test_a_line_in_the_dark(page):
    run("shock_tube", "--size", 100, "--steps", 20, "--backend", "cpu")
    page.open("out")
    assert page.point(0.105, 0.5)[::2] == (1, (10,))

    def paper():
        return page.browser.execute_script(
            "return document.getElementById('picture').layout.paper_bgcolor"
        )

    light, dark = paper(), {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", dark)
    page.wait(lambda: paper() != light)


def test_a_large_run_is_thinned_and_says_so(page):
    start = np.random.default_rng(0).random((700, 900))
    np.save("start.npy", start)
    flags = ["--steps", 3000, "--snapshot-every", 100, "--snapshot-box", "10:900,0:700"]
    flags += [word for x in range(60) for word in ("--probe", f"{x},5")]
    run("heat2d", "--init", "temperature=start.npy", "--backend", "cpu", *flags)
    said = page.open("out")
    assert 12e6 < Path("run.html").stat().st_size < 20e6
    for words in ("along x", "along y", "1 probe in"):
        assert words in said and words in page["thinned"].text
    assert page["moment"].text.startswith("step 3000")
    page["frame"].send_keys(Keys.HOME)
    value, _, (x, y) = page.point(0.8, 0.25)
    assert value == pytest.approx(start[y, x], rel=1e-5) and abs(x - 722) < 6 and abs(y - 175) < 6


def test_a_run_that_blows_up(page):
    flags = "--size 16x16 --alpha 1e30 --no-guard --steps 14 --snapshot-every 1 --backend cpu"
    run("heat2d", *flags.split(), "--origin", "5e5,4649776", "--spacing", 0.01)
    with h5py.File("out/snapshot_00000003.hdf", "r+") as file:
        file["temperature"][0, 0] = 1
    assert "damaged or edited: snapshot_00000003.hdf." in page.open("out")
    page["picture"].send_keys(Keys.UP, Keys.LEFT)
    value, place, cell = page.reading()
    assert np.isnan(value) and place == [500000.075, 4649776.085] and cell == (7, 8)
    page["frame"].send_keys(Keys.HOME)
    assert page.point(0.2, 0.7)[::2] == (100, (3, 11))
    assert "temperature / 1e" in page["picture"].text


def test_a_job_that_removes_its_checkpoints():
    flags = "--size 64x64 --steps 1e9 --checkpoint-every 2000 --keep 1 --backend cpu --threads 1"
    with subprocess.Popen(command("heat2d", *flags.split(), "--quiet")) as job:
        try:
            while not any(Path().glob("out/checkpoint_*.hdf")):
                assert job.poll() is None
                time.sleep(0.05)
            for _ in range(8):
                run("halogen", "view", "out", "-o", "run.html")
        finally:
            job.kill()
    assert '"running":true' in Path("run.html").read_text()


def test_refusals():
    Path("empty").mkdir()
    for arguments, words in [
        ("empty -o a.html", "holds no snapshot"),
        ("absent -o a.html", "absent"),
        ("empty -o a.png", "must end in .html"),
    ]:
        assert words in run("halogen", "view", *arguments.split(), status=2)
    assert os.listdir() == ["empty"]
