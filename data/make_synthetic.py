"""Write the two synthetic stand-ins for the assignment's lost files. See README.md."""

from pathlib import Path

import numpy as np

COUNTS = 302, 156, 42
MEAN = 0.0435, 0.0435
COVARIANCE = (1.0167, 0.5568), (0.5568, 1.0200)


def write(folder: Path) -> None:
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.repeat([1, 2, 3], COUNTS))
    np.savetxt(folder / "categories.csv", labels, "%d", header="category", comments="")

    z = rng.standard_normal((500, 2))
    z -= z.mean(axis=0)
    white = z @ np.linalg.inv(np.linalg.cholesky(z.T @ z / len(z))).T  # covariance exactly I
    points = MEAN + white @ np.linalg.cholesky(COVARIANCE).T
    np.savetxt(folder / "bivariate.csv", points, "%.10f", ",", header="x1,x2", comments="")


if __name__ == "__main__":
    write(Path(__file__).parent)
