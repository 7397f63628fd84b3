"""Measuring classifiers, on points they were not fitted to (Duda, Hart and Stork, ch. 9)."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from ._validation import Array, DataError, Seed, add_error_context, check_choice
from ._validation.arrays import validate_numbers
from ._validation.labels import check_class_sizes, encode_labels, validate_labels
from ._validation.models import (
    predict_labels,
    prepare_test_points,
    prepare_training_points,
    validate_trainer,
)
from ._validation.parameters import validate_integer, validate_positive
from .classifier import BayesClassifier
from .gaussian import COVARIANCE_TYPES, Gaussian
from .kernels import KERNELS
from .parzen import Parzen
from .problems import MEANS, LabeledData, Problem, make_seeds, two_gaussians

Trainer = Callable[[Array, Array], BayesClassifier]

GAUSSIAN_MODEL_NAMES = (*COVARIANCE_TYPES, "shared")


class Estimator(Protocol):
    """A classifier in scikit-learn's style. A copy of it is fitted to each training set."""

    def fit(self, points: Any, labels: Any, /) -> object: ...

    def predict(self, points: Any, /) -> ArrayLike: ...


# A function from (points, labels) to anything with `predict`, or an estimator.
Model = Callable[[Array, Array], Any] | Estimator


def trainer(name: str, bandwidth: str | ArrayLike = "rule", ridge: float = 0) -> Trainer:
    """Return the function from (points, labels) to a BayesClassifier, for one kind of model.

    Parameters
    ----------
    name : str
        A covariance type, "shared", or a kernel.
    bandwidth
        As in `Parzen.fit`. The Gaussian models ignore it.
    ridge : float
        As in `Gaussian.fit`. The Parzen models ignore it.
    """
    check_choice(name, [*GAUSSIAN_MODEL_NAMES, *KERNELS], "model")
    if name == "shared":
        return partial(BayesClassifier.fit_shared, ridge=ridge)
    if name in COVARIANCE_TYPES:
        fit_gaussian = partial(Gaussian.fit, covariance=name, ridge=ridge)
        return partial(BayesClassifier.fit, density=fit_gaussian)
    fit_parzen = partial(Parzen.fit, kernel=name, bandwidth=bandwidth)
    return partial(BayesClassifier.fit, density=fit_parzen)


MODELS = {name: trainer(name) for name in (*GAUSSIAN_MODEL_NAMES, *KERNELS)}


def error_sweep(
    s_values: ArrayLike,
    classifiers: Mapping[str, Model],
    n_train: int,
    n_test: int,
    repeats: int,
    rng: Seed = None,
    means: ArrayLike = MEANS,
) -> dict[str, Array]:
    """Measure each classifier's test error on `two_class_data`, at each s.

    All classifiers see the same samples, and each repeat rescales one set of draws for every s,
    so differences along either direction are paired.

    Parameters
    ----------
    s_values : array-like
    classifiers : dict
        From a name to a model, as `holdout` takes it.
    n_train, n_test : int
        The number of points per class.
    repeats : int
    rng : int or Generator, optional
    means : array-like, shape (2, 2)

    Returns
    -------
    dict
        From each name to its error rates, shape (len(s_values), repeats).
    """
    separations = validate_positive(s_values, "`s`").ravel()
    settings = [(two_gaussians(s, means=means), n_train) for s in separations]
    return sweep(settings, classifiers, n_test, repeats, rng)


def sweep(
    settings: Iterable[tuple[Problem, int]],
    classifiers: Mapping[str, Model],
    n_test: int,
    repeats: int,
    rng: Seed = None,
) -> dict[str, Array]:
    """As `error_sweep`, for any (problem, n_train) settings: shape (len(settings), repeats)."""
    settings = list(settings)
    trainers = {name: validate_trainer(model) for name, model in classifiers.items()}
    seeds = make_seeds(validate_integer(repeats, "`repeats`"), rng)
    errors = {name: np.empty((len(settings), len(seeds))) for name in classifiers}
    for row, (problem, n_train) in enumerate(settings):
        for repeat, seed in enumerate(seeds):
            train, (test_points, test_labels) = problem.sample(n_train, n_test, seed)
            for name, fit in trainers.items():
                predicted = predict_labels(fit(*train), test_points, problem.classes)
                errors[name][row, repeat] = np.mean(predicted != test_labels)
    return errors


def standard_error(values: ArrayLike) -> Array:
    """Return the standard error of the mean along the last axis: std (divisor n - 1) / sqrt(n)."""
    x = validate_numbers(values, "`values`")
    if x.ndim == 0 or x.shape[-1] < 2:
        raise DataError("A standard error needs at least 2 values. Repeat the experiment.")
    return x.std(axis=-1, ddof=1) / np.sqrt(x.shape[-1])


def confusion_matrix(truth: ArrayLike, predicted: ArrayLike, classes: ArrayLike) -> Array:
    """Count the points of each true class that were given each class.

    Parameters
    ----------
    truth, predicted : array-like, shape (n,)
    classes : array-like, shape (k,)
        The order of the rows and columns.

    Returns
    -------
    ndarray, shape (k, k)
        Entry (i, j) counts the points of class i that were given class j.
    """
    names = validate_labels(classes)
    k = len(names)
    if len(set(names.tolist())) < k:
        raise DataError("A class is named twice in `classes`. Name each class once.")
    i = encode_labels(validate_labels(truth), names)
    j = encode_labels(validate_labels(predicted, len(i), truth), names)
    return np.bincount(k * i + j, minlength=k * k).reshape(k, k)


@dataclass(frozen=True)
class Score:
    """How a classifier did on n points that it was not fitted to.

    Attributes
    ----------
    error : float
        The fraction of points that it got wrong.
    standard_error : float
        The binomial one, sqrt(error (1 - error) / n).
    balanced_error : float
        The mean of the error rates of the classes that were tested.
    uncovered : int
        The number of points to which every class gave zero density.
    confusion : ndarray
        The sorted classes are its rows (true) and columns (predicted).
    predicted : ndarray, shape (n,)
        The class that each point was given.
    """

    error: float
    standard_error: float
    balanced_error: float
    uncovered: int
    confusion: Array
    predicted: Array | None = field(default=None, repr=False)

    @classmethod
    def from_confusion(
        cls, confusion: Array, uncovered: int, predicted: Array | None = None
    ) -> Self:
        """Compute the error rates from a confusion matrix."""
        sizes = confusion.sum(axis=1)
        mistakes = sizes - confusion.diagonal()
        error = float(mistakes.sum() / sizes.sum())
        error_of_mean = float(np.sqrt(error * (1 - error) / sizes.sum()))
        balanced_error = float(np.mean(mistakes[sizes > 0] / sizes[sizes > 0]))
        return cls(error, error_of_mean, balanced_error, uncovered, confusion, predicted)


def holdout(fit: Model, train: LabeledData, test: LabeledData) -> Score:
    """Fit a classifier to `train`, and score it on `test`.

    Parameters
    ----------
    fit : callable or estimator
        A function from (points, labels) to anything with `predict`, such as `MODELS["full"]`; or
        an estimator with `fit` and `predict`, such as scikit-learn's.
    train, test : (points, labels)

    Returns
    -------
    Score
    """
    fit_classifier = validate_trainer(fit)
    train_points, features = prepare_training_points(fit, train[0])
    train_labels = validate_labels(train[1], len(train_points), train[0])
    test_points = prepare_test_points(train_points, test[0], features)
    test_labels = validate_labels(test[1], len(test_points), test[0])
    with add_error_context(features):
        classifier = fit_classifier(train_points, train_labels)
    if isinstance(classifier, BayesClassifier):
        _, uncovered, predicted = classifier.decide(test_points)
        confusion = confusion_matrix(test_labels, predicted, classifier.classes)
        return Score.from_confusion(confusion, int(uncovered.sum()), predicted)
    classes = np.unique(train_labels)
    predicted = predict_labels(classifier, test_points, classes)
    return Score.from_confusion(confusion_matrix(test_labels, predicted, classes), 0, predicted)


def assign_folds(labels: Array, folds: int = 5, rng: Seed = 0) -> Array:
    """Return each point's fold, shape (n,). Every class is divided evenly among the folds."""
    check_class_sizes(*np.unique(labels, return_counts=True))
    shuffled = np.random.default_rng(rng).permutation(len(labels))
    sorted_by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    fold_indices = np.empty(len(labels), dtype=int)
    fold_indices[sorted_by_class] = np.arange(len(labels)) % validate_integer(folds, "`folds`", 2)
    return fold_indices


def cross_validate(
    fit: Model, points: ArrayLike, labels: ArrayLike, folds: int = 5, rng: Seed = 0
) -> Score:
    """Predict each fold from the others. Every class is divided evenly among the folds.

    The predictions share training points, so the standard error tends to be too small.

    Parameters
    ----------
    fit : callable or estimator
        As in `holdout`.
    points : array-like, shape (n, d)
    labels : array-like, shape (n,)
    folds : int
        n folds give leave-one-out.
    rng : int or Generator

    Returns
    -------
    Score
    """
    x, features = prepare_training_points(fit, points)
    y = validate_labels(labels, len(x), points)
    fold_indices = assign_folds(y, folds, rng)
    predicted = np.empty_like(y)
    scores = []
    with add_error_context(features):
        for k in np.unique(fold_indices):
            is_test = fold_indices == k
            try:
                scores.append(holdout(fit, (x[~is_test], y[~is_test]), (x[is_test], y[is_test])))
            except DataError as error:
                holdout(fit, (x, y), (x[is_test], y[is_test]))  # raises if all the data fail too
                error.context = (
                    f"The model fits all {len(x)} points, but not the {np.sum(~is_test)} that are "
                    f"left when one fold is held out for testing. In that part: {error.context}"
                )
                raise
            predicted[is_test] = scores[-1].predicted
    confusion = np.sum([score.confusion for score in scores], axis=0)
    return Score.from_confusion(confusion, sum(score.uncovered for score in scores), predicted)
