"""What the name of a variable or sheet suggests about its role. Only whole words count."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .._validation import Array
from ._column_inference import holds_classes
from ._table import Matrix, StoredTable, Table

SUBSET_WORDS = {
    **dict.fromkeys(["train", "training", "trn", "tr"], "train"),
    **dict.fromkeys(["test", "testing", "tst", "te", "ts"], "test"),
    **dict.fromkeys(["validation", "valid", "val"], "validation"),
}
LABEL_WORD_PATTERN = re.compile(r"[ytl]|labels?|lbls?|class(es)?|targets?|groups?|species|gnd")
POINTS_WORD_PATTERN = re.compile(
    r"x|data|set|fea(tures?)?|inputs?|samples?|points|patterns|images?"
)
# Two words without a boundary, as in xtrain, ytest and trainlabels.
COMPOUND_PATTERNS = [
    re.compile(rf"([xylt]|data|labels?)({'|'.join(SUBSET_WORDS)})"),
    re.compile(r"(train(?:ing)?|test(?:ing)?)([xy]|data|set|labels?|samples?)"),
]
WORD_PATTERN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
SUBSET_AFFIX_PATTERN = re.compile(r"^[Tt]rain(ing)?([_ -]+|(?=[A-Z\d]))|[_ -]+[Tt]rain(ing)?$")
NAME_CACHE_SIZE = 4096  # Names are compared pairwise, and a cell array can have thousands.
MIN_NUMERIC_ROW_SHARE = 0.5  # a sheet with fewer rows of numbers holds remarks


@dataclass(frozen=True)
class ParsedName:
    subset: str  # "train", "test", "validation" or ""
    stem: str  # the words that suggest no role: the same for trainA and testA, or X2 and y2
    has_label_word: bool


def split_words(name: str) -> list[str]:
    """Split at punctuation, digits and changes of case, and convert to lower case."""
    words: list[str] = []
    for word in map(str.lower, WORD_PATTERN.findall(name)):
        compound = next(filter(None, (p.fullmatch(word) for p in COMPOUND_PATTERNS)), None)
        words += compound.groups() if compound else [word]
    return words


@lru_cache(maxsize=NAME_CACHE_SIZE)
def parse_variable_name(name: str) -> ParsedName:
    words = split_words(name)
    subset = next((SUBSET_WORDS[word] for word in words if word in SUBSET_WORDS), "")
    stem = [
        word
        for word in words
        if word not in SUBSET_WORDS
        and not LABEL_WORD_PATTERN.fullmatch(word)
        and not POINTS_WORD_PATTERN.fullmatch(word)
    ]
    field_words = split_words(name.rpartition(".")[2])
    return ParsedName(subset, " ".join(stem), any(map(LABEL_WORD_PATTERN.fullmatch, field_words)))


def get_class_names(table_names: list[str]) -> list[str]:
    """Return the names without a shared "train": trainA and trainB are the classes A and B."""
    classes = [SUBSET_AFFIX_PATTERN.sub("", name) for name in table_names]
    are_shortened = all(0 < len(c) < len(n) for c, n in zip(classes, table_names, strict=True))
    return classes if are_shortened and len(set(classes)) == len(classes) else table_names


def is_vector(table: StoredTable) -> bool:
    return len(table.shape) == 1


def is_array(table: StoredTable) -> bool:
    return isinstance(table, Matrix) or table.is_vector


def decode_one_hot(table: StoredTable) -> Array | None:
    """Return the position, from 1, of the 1 in each row or column; None for other contents."""
    if not isinstance(table, Matrix) or table.values.ndim != 2:
        return None
    if table.values.dtype.kind not in "biuf" or not np.isin(table.values, (0, 1)).all():
        return None
    axes = [axis for axis in (1, 0) if (table.values.sum(axis=axis) == 1).all()]
    return table.values.argmax(axis=axes[0]) + 1 if axes else None


def is_label_variable(name: str, tables: Mapping[str, StoredTable]) -> bool:
    """Whether a variable is named like labels, and holds classes."""
    table = tables[name]
    parsed = parse_variable_name(name)
    if not parsed.has_label_word:
        return False
    if isinstance(table, Table):
        column = table.data[table.columns[0]]
        # Without a matrix or a test set to label, y may be a coordinate.
        has_matrix = any(isinstance(other, Matrix) for other in tables.values())
        recurs = 2 * (len(column.factorized[1]) - 1) <= np.count_nonzero(column.is_filled)
        is_plausible = has_matrix or parsed.subset == "test" or recurs
        return table.is_vector and holds_classes(column, must_repeat=False) and bool(is_plausible)
    return decode_one_hot(table) is not None


def list_main_tables(tables: Mapping[str, StoredTable]) -> list[str]:
    """List the tables that may hold points. The others are read only if they are named."""
    if len(tables) == 1:
        return list(tables)
    names = [name for name in tables if not is_label_variable(name, tables)]
    matrices = {name: tables[name].shape for name in names if isinstance(tables[name], Matrix)}

    def is_auxiliary(name: str) -> bool:
        table = tables[name]
        sizes = {size for key, shape in matrices.items() if key != name for size in shape}
        parsed = parse_variable_name(name)
        if parsed.subset == "test" and is_array(table) and not parsed.has_label_word:
            return False
        if isinstance(table, Matrix) and table.values.dtype.kind not in "biufO":
            return True
        if isinstance(table, Matrix):  # a covariance matrix
            is_square = len(table.shape) == 2 and table.shape[0] == table.shape[1]
            return is_square and table.shape[0] in sizes and len(set(matrices.values())) > 1
        if len(table.rows) in sizes and all(column in tables for column in table.columns):
            return True  # vectors that describe a matrix's rows or columns
        filled = [column.is_filled for column in table.data.values() if column.is_numeric]
        return not filled or np.any(filled, axis=0).mean() < MIN_NUMERIC_ROW_SHARE

    return [name for name in names if not is_auxiliary(name)] or names or list(tables)
