"""The workbench in Chromium, served by JupyterLab."""

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.io import savemat

from tests.support.server import serve_course

ROWS = [f"{k % 7},{k % 10};{k % 5},5;{['$x^2$', '<b>b</b>'][k % 2]}" for k in range(60)]
CELL = 'from helpers import explorers\nexplorers.Workbench("first.csv")'
SERVER_MESSAGE_LIMIT = 10 * 2**20


def write_table(path, rows=ROWS):
    path.write_text("\n".join(["μήκος;width;kind", *rows]), "utf-8-sig")
    return path


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    course_directory = tmp_path_factory.mktemp("my course")
    (course_directory / "notebooks").mkdir()
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, course_directory / "notebooks/00_contents.ipynb")
    with serve_course("open", course_directory, tmp_path_factory.mktemp("lab")) as (address, token):
        url = f"{address}/lab/tree/notebooks/00_contents.ipynb?token={token}&reset"
        yield url, course_directory / "notebooks"


@pytest.fixture
def notebook_directory(page, lab):
    """The notebook's directory, once the page shows a workbench."""
    url, directory = lab
    write_table(directory / "first.csv", ROWS[:40])
    page.set_viewport_size({"width": 1280, "height": 1300})
    page.goto(url)
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator('.lm-Menu [data-command="runmenu:run-all"]').click()
    expect(page.get_by_text("first.csv: 40 rows")).to_be_visible()
    return directory


def upload(page, paths, button="Upload data"):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files(paths)


def test_repeated_uploads_and_saved_results(page, notebook_directory, tmp_path):
    expect(page.get_by_text("cannot run anywidget").first).to_be_hidden()
    upload(page, write_table(tmp_path / "mine.csv"))
    summary = page.get_by_text("mine.csv: 60 rows")
    expect(summary).to_contain_text("Features: μήκος, width")
    expect(summary).to_contain_text("$x^2$ (30), <b>b</b> (30)")
    page.get_by_label("label", exact=True).select_option("(none)")
    expect(page.get_by_role("button", name="Errors")).to_have_count(0)
    upload(page, write_table(tmp_path / "mine.csv", ROWS[:50]))
    expect(page.get_by_text("mine.csv: 50 rows")).to_contain_text("Label 'kind'")

    large = write_table(tmp_path / "large.csv", [f"1,{'2' * 40}{row[3:]}" for row in ROWS] * 4000)
    assert large.stat().st_size > SERVER_MESSAGE_LIMIT
    upload(page, large)
    expect(page.locator(".density-lab-stale")).to_have_css("opacity", "0.35")
    expect(page.get_by_text("large.csv: 240,000 rows")).to_be_visible(timeout=120_000)
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(201 * 10**6)
    upload(page, tmp_path / "huge.csv")
    expect(page.get_by_text("the limit is 200 MB")).to_be_visible()

    upload(page, write_table(tmp_path / "broken.csv", []))
    expect(page.get_by_role("button", name="Densities")).to_have_count(0)

    upload(page, tmp_path / "mine.csv")
    expect(page.get_by_text("mine.csv: 50 rows")).to_be_visible()
    upload(page, write_table(tmp_path / "held.csv", ROWS[50:]), "Upload test set")
    expect(page.get_by_text("test='held.csv'")).to_be_visible()
    page.get_by_role("button", name="Errors").click()
    page.get_by_role("button", name="Save CSV").click()
    expect(page.get_by_text("Saved as")).to_be_visible()
    saved = (notebook_directory / "saved/results_1.csv").read_text("utf-8-sig")
    assert "Scored on 10 test rows" in saved


def test_one_file_per_class_and_roles(page, notebook_directory, tmp_path):
    paths = [tmp_path / f"{name}.txt" for name in ("cats", "dogs", "unknown")]
    for offset, path in enumerate(paths):
        path.write_text("".join(f"{k % 7 + offset / 4} {k % 5 + 0.5}\n" for k in range(20)))
    upload(page, paths)
    expect(page.get_by_text("cats (20), dogs (20), unknown (20)")).to_be_visible()
    page.get_by_label("unknown (20 by 2)").select_option("test points")
    expect(page.get_by_text("table=['cats', 'dogs'], test_table='unknown'")).to_be_visible()
    page.get_by_role("button", name="Predictions").click()
    expect(page.get_by_text("20 of the 20 test rows")).to_be_visible()
    # Each of these changes the options of the dropdown that is being used.
    for name, role, code in ("cats", "training points", "'cats',"), ("dogs", "a class", "['cats'"):
        dropdown = page.get_by_label(f"{name} (20 by 2)")
        dropdown.select_option(role)
        expect(page.locator("code", has_text=f" table={code}")).to_be_visible()
        expect(dropdown).to_have_value(role)


def test_roles_are_set_with_arrow_keys(page, notebook_directory):
    points = np.random.default_rng(0).normal(size=(52, 2))
    labels = np.arange(52) % 2
    variables = {"X": points[:40], "y": labels[:40], "Q": points[40:], "k": labels[40:]}
    savemat(notebook_directory / "sets.mat", variables)
    path_box = page.get_by_label("or a path").first
    path_box.fill("sets.mat")
    path_box.press("Enter")
    steps = ["a class", "training points", "labels", "test points", "test labels"]
    for name, roles in ("Q (12 by 2)", steps[:-1]), ("k (12 by 1)", steps):
        for role in roles:
            page.get_by_label(name).press("ArrowDown")
            expect(page.get_by_label(name)).to_have_value(role)
            expect(page.locator(".density-lab-stale")).to_have_count(0)
    expect(page.get_by_text("table='X', label='y', test_table='Q', test_label='k'")).to_be_visible()
    page.get_by_role("button", name="Predictions").click()
    header = page.get_by_role("columnheader", name="Gaussian, full")
    expect(header).to_have_css("text-align", "left")


def test_keyboard_use_until_the_kernel_stops(page, notebook_directory):
    path_box = page.get_by_label("or a path").first
    write_table(notebook_directory / "first.csv")
    path_box.press("Enter")
    expect(page.get_by_text("first.csv: 60 rows")).to_be_visible()
    write_table(notebook_directory / "second.csv", ROWS[:30])
    path_box.fill("second.csv")
    path_box.press("Enter")
    expect(page.get_by_text("second.csv: 30 rows")).to_be_visible()
    page.get_by_role("button", name="Confusion").press("Enter")
    expect(page.get_by_text("rows are wrong")).to_be_visible()
    page.get_by_label("features", exact=True).press("End")
    expect(page.get_by_text("features=['width']")).to_be_visible()
    expect(page.get_by_text("1 feature(s): width")).to_be_visible()
    page.get_by_label("features", exact=True).press_sequentially("ddm")  # JupyterLab's shortcuts
    expect(page.locator(".jp-CodeCell", has_text="Workbench")).to_have_count(1)
    page.get_by_role("menuitem", name="Kernel", exact=True).click()
    page.locator('.lm-Menu [data-command="kernelmenu:shutdown"]').click()
    expect(page.get_by_text("Python has stopped").first).to_be_visible()
    assert path_box.evaluate("box => box.closest('[inert]') !== null")
