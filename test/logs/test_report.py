import base64
import csv
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import control
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from logs.checks import read
from logs.synthetic import Plant, random_flight, roll_flight
from logs.writers import own_messages, write_bag, write_csv
from scipy import signal

from smc_rl_control import files
from smc_rl_control.analysis.flight_report import write_report
from smc_rl_control.analysis.metrics import measure
from smc_rl_control.analysis.page import Page, thinned
from smc_rl_control.analysis.spectra import spectrum
from smc_rl_control.logs.flight import Flight, Signal


class Parsed(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data

    def embedded(self, kind):
        return [base64.b64decode(link.split(",")[1]).decode() for link in self.links if link.startswith(f"data:{kind}")]


def three(values):
    return np.outer(values, np.ones(3))


@pytest.mark.parametrize("jitter", [0, 0.3])
def test_chattering_of_a_sine_has_its_closed_form(jitter):
    time = (np.arange(20_000) + np.random.default_rng(0).uniform(-jitter, jitter, 20_000)) / 1000
    time = time[(time < 7) | (time > 7.4)]
    gyro = Signal(time, three(0.2 * np.sin(2 * np.pi * 17.3 * time) + 0.1 * np.sin(time)))
    found = measure(Flight("sine", rate=gyro, gyro=gyro)).axes["pitch"].chattering["gyro"]
    assert found.frequency == pytest.approx(17.3, abs=0.05)
    assert found.amplitude == pytest.approx(0.2, rel=0.01)
    assert found.total_variation == pytest.approx(4 * 0.2 * 17.3, rel=0.01)
    assert found.high_frequency_power == pytest.approx(0.2**2 / 2, rel=0.01)
    assert found.high_frequency_share == pytest.approx(0.8, abs=0.02)


def test_the_spectrum_is_that_of_scipy():
    values = np.random.default_rng(0).standard_normal(3000)
    found = spectrum([Signal(np.arange(3000) / 128, three(values))], 0)
    np.testing.assert_allclose(found, signal.welch(values, 128, nperseg=256), rtol=1e-9)


def test_the_rates_step_response_is_that_of_the_plant():
    flight = roll_flight(Plant(), np.random.default_rng(0), frequency=250, excitation="sticks")
    step = measure(flight).axes["roll"].steps["rate"]
    truth = control.step_response(control.tf([1600], [1, 48, 1600]), step.time).outputs
    np.testing.assert_allclose(step.values, np.interp(step.time - Plant().delay, step.time, truth), atol=0.06)


def test_a_hover_shows_no_step_response():
    assert measure(random_flight(4)[2]).axes["roll"].steps == {}


def test_attitude_steps_are_measured_across_the_wrap():
    time, loop = np.arange(900) / 100, control.tf([36], [1, 6, 36])
    target = np.repeat([3.0, 3.4, 2.9], 300)
    angle = 3 + control.forced_response(control.c2d(loop, 0.01), time, target - 3).outputs
    wanted, flown = (Signal(time, three(np.angle(np.exp(1j * values)))) for values in (target, angle))
    yaw = measure(Flight("steps", attitude=flown, attitude_setpoint=wanted)).axes["yaw"]
    truth, figures = control.step_info(loop, time, SettlingTimeThreshold=0.05), yaw.steps["attitude"].figures()
    assert list(figures.values()) == pytest.approx(
        [truth["RiseTime"], truth["Overshoot"], truth["SettlingTime"]], abs=0.02
    )
    assert yaw.attitude.peak == pytest.approx(0.5, abs=0.01)


@given(st.integers(1, 30_000), st.integers(0, 99))
def test_thinning_keeps_the_extremes(size, seed):
    values = np.random.default_rng(seed).standard_normal(size)
    x, y = thinned(np.arange(size), values, 200)
    assert len(x) <= 200
    assert (y.min(), y.max()) == (values.min(), values.max())
    assert np.array_equal(values[x], y)


def test_text_stays_text(tmp_path):
    text = '=1+1 <script>alert("x")</script> $\\frac$ {{ 7 * 7 }}'
    page = Page(text, text)
    for add in (page.section, page.text, page.warning):
        add(text)
    page.code(text, text)
    page.table([text], [[text], [-1.23456]], text)
    with page.figure(text) as figure:
        figure.subplots().set(title=text, xscale="log")
    page.save(tmp_path / "page.html")
    parsed = Parsed(tmp_path / "page.html")
    assert "script" not in parsed.tags
    assert parsed.text.count(text) == 13
    assert list(csv.reader(parsed.embedded("text/csv")[0].splitlines())) == [[f"'{text}"], [f"'{text}"], ["-1.23456"]]
    (image,) = parsed.embedded("image/svg")
    assert not any(element.tag.endswith("script") for element in ElementTree.fromstring(image).iter())
    assert "mathdefault" not in image


def test_a_position_flight_has_errors_path_and_rules(tmp_path, moment):
    time, _, rates = moment
    path = np.column_stack([np.cos(time), np.sin(time), time])
    design = files.locate("anfis", "design").read_text("utf-8")
    square = three(np.resize([1.0, 0.0], time.size))
    messages = own_messages(
        time, 0 * time, 0 * time, square, rates, position=(path + np.array([0.3, 0, -0.4]), path), design=design
    )
    metrics = measure(read(write_bag(tmp_path / "bag", messages)))
    figures = metrics.figures()
    assert figures["position"]["z"] == pytest.approx({"rmse": 0.4, "mse": 0.16, "mae": 0.4, "peak": 0.4})
    assert (figures["rms_error"], figures["chatter"]) == pytest.approx((0.5, 100 * np.sqrt(3)))
    write_report([metrics], tmp_path / "report.html")
    text = Parsed(tmp_path / "report.html").text
    assert all(word in text for word in ("The path", "RMSE", "Membership functions", "Rule surfaces"))


def test_two_logs_side_by_side_in_a_page_that_needs_nothing_else(cli, tmp_path, motion):
    time, setpoints, rates = motion
    square = three(np.resize([0.1, -0.1], time.size))
    bag = write_bag(tmp_path / "bag", own_messages(time, 0 * time + 0.25, 0 * time + 0.2, square, rates))
    sheet = write_csv(
        tmp_path / "=<b>.csv", {"t (s)": time, "p cmd (rad/s)": setpoints[:, 0], "p (rad/s)": rates[:, 0]}
    )
    result = cli(
        "analyze", bag, sheet, "-o", tmp_path / "report.html", "--csv", tmp_path / "figures.csv", "--json"
    ).json
    ours = result["logs"][0]
    assert (ours["rms_error"], ours["chatter"]) == pytest.approx((0.05, 20), rel=1e-3)
    assert ours["axes"]["roll"]["chattering"]["switching"]["frequency"] == pytest.approx(50, abs=0.3)

    rows = list(csv.reader((tmp_path / "figures.csv").read_text().splitlines()))
    assert ["bag", "rms_error", str(ours["rms_error"])] in rows
    assert {row[0] for row in rows} == {"log", "bag", "'=<b>.csv"}
    parsed = Parsed(tmp_path / "report.html")
    assert all(re.match("#|data:", link) for link in parsed.links)
    assert all(
        word in parsed.text
        for word in ("=<b>.csv: Tracking", "sliding variable σ", "Switching output", "Step response")
    )
    assert len([ElementTree.fromstring(image) for image in parsed.embedded("image/svg")]) >= 10
