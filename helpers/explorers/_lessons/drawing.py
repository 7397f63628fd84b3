"""The explorer in which the student draws the data, for notebook 08."""

import textwrap
from collections import Counter
from functools import partial
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from ..._validation import Array, DataError
from ...classifier import BayesClassifier
from ...evaluation import cross_validate, standard_error, trainer
from ...gaussian import Gaussian
from ...problems import LabeledData
from .. import controls
from .._explorer import Explorer
from .._feature_plane import X, Y, draw_decision_regions
from ..picture import Panel, Picture
from ..style import Style, class_colour
from . import drawing_data
from .class_marks import (
    choose_marker_size,
    draw_mistakes,
    draw_training_points,
)
from .classifier_comparison import ComparedModel, make_compared_model
from .drawing_data import CLASS_NAMES, EXAMPLES, Drawing

TOOLS = ("paint", "add", "move", "erase")
FOLD_COUNT = 5
MIN_WINNING_LEAD = 0.5  # percentage points
EXAMPLE_SEED = 45
ELLIPSE_STYLE: Style = {"lw": 1.3, "ls": ":"}
NOTE_Y = 5.8
NOTE_WIDTH = 42  # characters


class DrawingExplorer(Explorer):
    """An explorer whose data set can be edited with the pointer, and read by later cells."""

    @property
    def points(self) -> Array:
        """A copy of the current points, shape (n, 2)."""
        return drawing_data.split_drawing(self.values["data"])[0]

    @property
    def labels(self) -> Array:
        """The class of each row of `points`: "A", "B" or "C"."""
        return drawing_data.split_drawing(self.values["data"])[1]


def draw_classes(
    points: ArrayLike | None = None, labels: ArrayLike | None = None
) -> DrawingExplorer:
    """Draw two or three classes, and see a Parzen and a Gaussian classifier follow the points.

    Parameters
    ----------
    points : array_like of shape (n, 2), optional
        Up to 1,000 initial points, such as those of a saved drawing, with x1 from -11 to 11 and
        x2 from -8 to 8. The default is two synthetic clusters.
    labels : array_like of shape (n,), optional
        "A", "B" or "C" for each row of `points`.

    Returns
    -------
    DrawingExplorer
        With the controls `tool`, `class_name`, `h`, `covariance` and `data`. Its attributes
        `points` and `labels` give the current data.
    """
    if points is None and labels is None:
        initial_drawing = drawing_data.make_two_clusters(EXAMPLE_SEED)
    else:
        initial_drawing = drawing_data.import_drawing(points, labels)
    inputs = {
        "tool": controls.make_tool_selector("tool", TOOLS),
        "class_name": controls.make_tool_selector("class", CLASS_NAMES),
        "h": controls.make_log_slider("bandwidth h", 1, 0.1, 10),
        "covariance": controls.make_covariance_dropdown(with_shared=True),
        "data": controls.State(
            "data", initial_drawing, format=_format_drawing, validate=drawing_data.validate_drawing
        ),
    }
    presets = {
        name: {"data": make_example(EXAMPLE_SEED)} for name, make_example in EXAMPLES.items()
    }
    return DrawingExplorer(
        _draw_drawing,
        inputs,
        presets,
        name="draw_classes",
        buttons={"Clear": lambda explorer: explorer.set(data=())},
        exports={"csv": _export_csv},
        undo=True,
    )


def _draw_drawing(
    picture: Picture, tool: str, class_name: str, h: float, covariance: str, data: Drawing
) -> None:
    points, labels = drawing_data.split_drawing(data)
    models = {
        "parzen": make_compared_model("normal", trainer("normal", h)),
        "gaussian": make_compared_model(covariance),
    }
    if len(set(labels)) < 2:
        explanations = dict.fromkeys(models, "Draw points of at least two classes.")
    else:
        explanations = {"gaussian": _explain_singular_covariance((points, labels), covariance)}

    tool_target = f"class {class_name}" if tool in ("paint", "add") else "points"
    mistakes = {}
    sentences = []
    for key, model in models.items():
        explanation = explanations.get(key, "")
        panel = _add_model_panel(picture, model, (points, labels), explanation)
        canvas_name = f"{tool.capitalize()} {tool_target}: {key.capitalize()} panel"
        panel.canvas(canvas_name, partial(_apply_tool, tool, class_name, data))
        is_mistake = None if explanation else _find_held_out_mistakes(model, (points, labels))
        ringed_points = points[:0] if is_mistake is None else points[is_mistake]
        draw_mistakes(panel, ringed_points, choose_marker_size(len(points)) + 4, "held-out mistake")
        if is_mistake is None:
            sentences.append(explanation or f"{model.title}: too few points to hold any out.")
        else:
            mistakes[key] = is_mistake
            sentences.append(_report_mistakes(picture, key, model, labels, is_mistake))
    if len(mistakes) == len(models):
        sentences.append(_report_winner(picture, mistakes["parzen"], mistakes["gaussian"]))
    picture.caption = " ".join(dict.fromkeys(sentences))  # The panels may share an explanation.
    picture.shows = (
        "Drawn points, with the decision regions of a Parzen and a Gaussian classifier. "
        "Points that are misclassified when held out are ringed."
    )


def _add_model_panel(
    picture: Picture, model: ComparedModel, data: LabeledData, explanation: str
) -> Panel:
    """Add the points, over the model's decision regions or else over the `explanation`."""
    # A note lies behind the points; `Panel.explanation` would cover the ones being drawn.
    notes = ((0, NOTE_Y, textwrap.fill(explanation, NOTE_WIDTH)),) if explanation else ()
    panel = picture.panel(model.title, X, Y, equal=True, notes=notes)
    densities = {}
    if not explanation:
        classifier = cast(BayesClassifier, model.fit(*data))
        class_indices = [CLASS_NAMES.index(name) for name in classifier.classes]
        draw_decision_regions(panel, classifier, class_indices=class_indices)
        densities = dict(zip(class_indices, classifier.densities, strict=True))
    draw_training_points(panel, data, classes=CLASS_NAMES)
    for class_index, density in densities.items():
        if isinstance(density, Gaussian):
            panel.ellipses(density, color=class_colour(class_index), **ELLIPSE_STYLE)
    panel.paths([], "fitted Gaussian", color="#777777", **ELLIPSE_STYLE)
    return panel


def _explain_singular_covariance(data: LabeledData, covariance: str) -> str:
    """Say why the Gaussian model has no fit, in terms of the drawing. Return "" if it has one."""
    points, labels = data
    if covariance == "shared":
        try:
            BayesClassifier.fit_shared(points, labels)
        except DataError:
            return (
                "The shared covariance has no inverse: there are too few points, or the classes "
                "lie on parallel lines. Add more points."
            )
        return ""
    min_count = 3 if covariance == "full" else 2
    for name in np.unique(labels):
        members = points[labels == name]
        if len(members) < min_count:
            return f"Class {name} needs at least {min_count} points for a {covariance} covariance."
        try:
            Gaussian.fit(members, covariance)
        except DataError:
            if covariance == "spherical":
                return f"The points of class {name} coincide. Add a point elsewhere."
            return (
                f"The points of class {name} lie on a line, so its {covariance} covariance has no "
                "inverse. Add a point off the line."
            )
    return ""


def _find_held_out_mistakes(model: ComparedModel, data: LabeledData) -> Array | None:
    """Return a mask of the cross-validation mistakes, or None if a fold cannot be fitted."""
    points, labels = data
    try:
        score = cross_validate(model.fit, points, labels, FOLD_COUNT)
    except DataError:
        return None
    return cast(Array, score.predicted) != labels


def _report_mistakes(
    picture: Picture, key: str, model: ComparedModel, labels: Array, is_mistake: Array
) -> str:
    """Record the overall and per-class error rates under `key`, and describe them."""
    picture.numbers[f"{key}_error"] = is_mistake.mean()
    class_counts = []
    for name in np.unique(labels):
        class_mistakes = is_mistake[labels == name]
        picture.numbers[f"{key}_error_{name}"] = class_mistakes.mean()
        class_counts.append(f"{name} {class_mistakes.sum()} of {len(class_mistakes)}")
    error = 100 * is_mistake.mean()
    return f"{model.title}: held-out error {error:.1f} % ({', '.join(class_counts)})."


def _report_winner(picture: Picture, parzen_mistakes: Array, gaussian_mistakes: Array) -> str:
    """Compare the models point by point, by the standard of notebook 06."""
    differences = 100 * (gaussian_mistakes.astype(float) - parzen_mistakes)
    parzen_lead = differences.mean()
    margin = 2 * float(standard_error(differences))
    picture.numbers["parzen_lead"] = parzen_lead
    picture.numbers["margin"] = margin
    gap = f"{abs(parzen_lead):.1f} ± {margin:.1f} percentage points"
    if abs(parzen_lead) - margin <= MIN_WINNING_LEAD:
        return f"Neither wins: the gap is {gap}."
    return f"{'Parzen' if parzen_lead > 0 else 'Gaussian'} wins, by {gap}."


def _apply_tool(tool: str, class_name: str, drawing: Drawing, path: Array) -> dict[str, Drawing]:
    match tool:
        case "paint":
            edited = drawing_data.paint_points(drawing, class_name, path)
        case "add":
            edited = drawing_data.add_point(drawing, class_name, path)
        case "move":
            edited = drawing_data.move_point(drawing, path)
        case _:
            edited = drawing_data.erase_points(drawing, path)
    return {"data": edited}


def _format_drawing(drawing: Drawing) -> str:
    counts = Counter(label for _, _, label in drawing)
    return ", ".join(f"{counts[name]} of {name}" for name in sorted(counts)) or "no points"


def _export_csv(explorer: Explorer) -> bytes:
    import pandas as pd  # deferred: slow to import

    table = pd.DataFrame(list(explorer.values["data"]), columns=["x1", "x2", "class"])
    return table.to_csv(index=False).encode()
