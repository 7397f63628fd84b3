"""The explorer for notebook 11."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ..._validation import Array
from ...gaussian import estimate_parameters
from .. import controls
from .._explorer import Explorer
from ..picture import Axis, Picture
from ..style import MODEL, Style, model_title

# A copy of data/digits.csv, so that the explorer works from any directory.
# By E. Alpaydin and C. Kaynak (1998), https://doi.org/10.24432/C50P49, under CC BY 4.0.
DATA_PATH = Path(__file__).with_name("digits.csv")
CLASS_COUNT = 10
IMAGE_SIDE = 8
PIXEL_COUNT = IMAGE_SIDE**2
MAX_INTENSITY = 16

# Per class. Together they equal the size of the smallest class.
MAX_TRAINING_SIZE = 120
TEST_SIZE = 54
MIN_TRAINING_SIZE = 5

# The image panel has two blocks of rows: the digits 0 to 4, and below them 5 to 9.
SAMPLE_ROW_COUNT = 2
BLOCK_COUNT = 2
COLUMN_NAMES = ("0, 5", "1, 6", "2, 7", "3, 8", "4, 9")
ROW_NAMES = ("real", *["sampled"] * SAMPLE_ROW_COUNT) * BLOCK_COUNT

MIN_RIDGE = 0.001
MAX_RIDGE = 1000
CURVE_RIDGES = np.geomspace(MIN_RIDGE, MAX_RIDGE, 19)
RIDGE_AXIS = Axis("ridge λ", MIN_RIDGE / 1.5, MAX_RIDGE * 1.5, "log", (0.001, 0.1, 10, 1000))
# "symlog" is linear up to 2 and logarithmic above, so it shows 0 %, 1 % and 40 % together.
ERROR_AXIS = Axis("error (%), log scale above 2", -0.2, 70, "symlog", (0, 1, 2, 5, 10, 20, 50))
TRAINING_STYLE: Style = {"color": "black", "ls": ":"}


@dataclass(frozen=True)
class _Split:
    """One random sample. The first axis of each array is the class."""

    training: Array  # (classes, MAX_TRAINING_SIZE, d)
    test: Array  # (classes, TEST_SIZE, d)
    noise: Array  # (classes, SAMPLE_ROW_COUNT, d), standard normal


class _RidgePath:
    """The classifier of one training set, for every ridge at once.

    A ridge shifts the eigenvalues of a covariance and leaves its eigenvectors unchanged. So the
    images are projected once, and a move of the ridge slider needs no new fit.
    """

    def __init__(self, split: _Split, covariance: str, n: int) -> None:
        training = split.training[:, :n]
        classes = np.arange(CLASS_COUNT)
        self.training_count = CLASS_COUNT * n
        self.labels = np.r_[classes.repeat(n), classes.repeat(TEST_SIZE)]

        # The fit refuses a singular covariance, so add a ridge of 1 and subtract it afterwards.
        if covariance == "shared":
            fits = [estimate_parameters(list(training), "full", ridge=1)]
        else:
            fits = [estimate_parameters([members], covariance, ridge=1) for members in training]
        self.means = np.concatenate([means for means, _ in fits])
        # A shared covariance has a first axis of length 1, which broadcasts over the classes.
        eigenvalues, self.eigenvectors = np.linalg.eigh([cov for _, cov in fits])
        self.eigenvalues = eigenvalues - 1

        # Single precision halves the time of the largest arrays, and suffices to rank the classes.
        images = np.vstack([*training, *split.test], dtype=np.float32)
        self.squared_projections = np.empty((CLASS_COUNT, *images.shape), np.float32)
        projections = self.squared_projections
        np.matmul(images, self.eigenvectors.astype(np.float32), out=projections)
        projections -= (self.means[:, None] @ self.eigenvectors).astype(np.float32)
        projections **= 2
        self.training_curve, self.test_curve = self.compute_errors(CURVE_RIDGES)

    def compute_errors(self, ridges: Array) -> tuple[Array, Array]:
        """Return the training and the held-out error at each ridge, in per cent."""
        variances = (self.eigenvalues[:, :, None] + ridges).astype(np.float32)
        # -2 log p(x | c) plus a constant, shape (classes, images, ridges). The priors are equal.
        costs = self.squared_projections @ (1 / variances)
        costs += np.log(variances).sum(axis=1, keepdims=True)
        is_wrong = costs[self.labels, np.arange(len(self.labels))] > costs.min(axis=0)
        training_wrong, test_wrong = np.split(is_wrong, [self.training_count])
        return 100 * training_wrong.mean(axis=0), 100 * test_wrong.mean(axis=0)

    def transform_noise(self, noise: Array, ridge: float) -> Array:
        """Turn standard normal noise (classes, m, d) into samples from the class densities.

        The symmetric square root of the covariance does not depend on the signs or the order of
        the eigenvectors, so the samples change gradually as a slider moves.
        """
        scaled = noise @ self.eigenvectors * np.sqrt(self.eigenvalues + ridge)[:, None]
        return self.means[:, None] + scaled @ self.eigenvectors.mT


@cache
def _load_classes() -> list[Array]:
    table = np.loadtxt(DATA_PATH, delimiter=",", skiprows=1)
    return [table[table[:, -1] == digit, :-1] for digit in range(CLASS_COUNT)]


@lru_cache(maxsize=1)
def _draw_split(seed: int) -> _Split:
    """Split the images. The held-out images and the noise are the same for every N."""
    rng = np.random.default_rng(seed)
    size = MAX_TRAINING_SIZE + TEST_SIZE
    images = np.array([rng.permutation(members)[:size] for members in _load_classes()])
    noise = rng.standard_normal((CLASS_COUNT, SAMPLE_ROW_COUNT, PIXEL_COUNT))
    return _Split(images[:, :MAX_TRAINING_SIZE], images[:, MAX_TRAINING_SIZE:], noise)


@lru_cache(maxsize=1)
def _fit_ridge_path(covariance: str, n: int, seed: int) -> _RidgePath:
    return _RidgePath(_draw_split(seed), covariance, n)


def _tile_images(images: Array) -> Array:
    """Arrange images (classes, m, d) by ROW_NAMES and COLUMN_NAMES, each in a border of NaN."""
    blocks = images.reshape(BLOCK_COUNT, len(COLUMN_NAMES), -1, IMAGE_SIDE, IMAGE_SIDE)
    padded = np.pad(blocks, [(0, 0)] * 3 + [(1, 1)] * 2, constant_values=np.nan)
    # The axes become (block, image, pixel row, column, pixel column).
    return padded.transpose(0, 2, 3, 1, 4).reshape(-1, len(COLUMN_NAMES) * padded.shape[-1])


def _draw_error_panel(picture: Picture, path: _RidgePath, covariance: str, ridge: float) -> None:
    [training_error], [test_error] = path.compute_errors(np.array([ridge]))
    color = MODEL[covariance]["color"]
    panel = picture.panel(model_title(covariance), RIDGE_AXIS, ERROR_AXIS)
    panel.line([ridge, ridge], [ERROR_AXIS.low, ERROR_AXIS.high], "your λ", color="#BBBBBB", lw=1)
    # Insert the current ridge, so that each curve passes through its dot.
    index = np.searchsorted(CURVE_RIDGES, ridge)
    ridges = np.insert(CURVE_RIDGES, index, ridge)
    training_curve = np.insert(path.training_curve, index, training_error)
    test_curve = np.insert(path.test_curve, index, test_error)
    panel.line(ridges, test_curve, "held-out error", color=color, lw=3)
    panel.line(ridges, training_curve, "training error", **TRAINING_STYLE)
    panel.dots([ridge, test_error], color=color, ms=12)
    panel.dots([ridge, training_error], color="black", ms=7)

    picture.numbers = {
        "training": training_error,
        "held out": test_error,
        "lowest": test_curve.min(),
    }
    picture.caption = (
        f"Training error {training_error:.1f} % of {path.training_count:,} images. "
        f"Held-out error {test_error:.1f} % of {CLASS_COUNT * TEST_SIZE} images."
    )


def _draw_image_panel(picture: Picture, path: _RidgePath, split: _Split, ridge: float) -> None:
    columns = Axis("class", -0.5, len(COLUMN_NAMES) - 0.5, names=COLUMN_NAMES)
    rows = Axis("", len(ROW_NAMES) - 0.5, -0.5, names=ROW_NAMES)
    panel = picture.panel("Real and sampled digits", columns, rows, equal=True)
    samples = path.transform_noise(split.noise, ridge)
    images = np.concatenate([split.training[:, :1], samples], axis=1)
    extent = (columns.low, columns.high, rows.low, rows.high)
    panel.image(_tile_images(images), extent, cmap="gray_r", clim=(0, MAX_INTENSITY))
    block_boundary = (rows.low + rows.high) / 2
    panel.line([columns.low, columns.high], [block_boundary] * 2, color="black", lw=0.8)


def digit_models() -> Explorer:
    """Explore Gaussian class models of the handwritten digits.

    Returns
    -------
    Explorer
        Training and held-out error against the ridge, beside digits sampled from the fitted
        Gaussians. Its controls are `ridge`, `covariance` and `n`.
    """

    def draw(picture: Picture, ridge: float, covariance: str, n: int, seed: int) -> None:
        path = _fit_ridge_path(covariance, n, seed)
        _draw_error_panel(picture, path, covariance, ridge)
        _draw_image_panel(picture, path, _draw_split(seed), ridge)
        picture.shows = (
            "Training and held-out error against the ridge. Beside them, for each digit, a real "
            "image and two images sampled from the fitted Gaussian."
        )

    inputs = {
        "ridge": controls.make_log_slider("ridge λ", 0.01, MIN_RIDGE, MAX_RIDGE),
        "covariance": controls.make_covariance_dropdown(with_shared=True),
        "n": controls.sample_size(100, MIN_TRAINING_SIZE, MAX_TRAINING_SIZE),
    }
    presets: dict[str, dict[str, object]] = {
        "Moderate ridge": {"ridge": 3},
        "Huge ridge": {"ridge": 1000},
        "Independent pixels": {"covariance": "diagonal", "ridge": 3},
        "One covariance": {"covariance": "shared", "ridge": 3},
        "Five images": {"n": 5, "ridge": 3},
    }
    return Explorer(draw, inputs, presets, seed=38, name="digit_models")
