"""The smallest regions that hold a given share of the futures.

Futures bunch where an animal rests and scatter where it flies, which no one bandwidth suits. So the density is
estimated on a plane that shrinks with the distance from their middle, and then corrected for that.
"""

import contourpy
import numpy as np
import shapely
from scipy.ndimage import gaussian_filter, map_coordinates

from wingtrace.arrays import Floats
from wingtrace.process.outlines import polygons

_NODES = 96


class Spread:
    def __init__(self, points: Floats) -> None:
        """Rows of metres east and north."""
        self.middle = np.median(points, axis=0)
        distances = np.linalg.norm(points - self.middle, axis=1)
        self.knee = max(float(np.quantile(distances, 0.3)), distances.max() / 50, 1e-9)
        shrunk = np.arcsinh(distances / self.knee)
        bandwidth = max(0.6 * np.sqrt((shrunk**2).mean() / 2) * len(points) ** (-1 / 6), 1e-3)
        self.reach = shrunk.max() + 4 * bandwidth
        nodes, sigma = self._nodes(points), max(bandwidth * (_NODES - 1) / (2 * self.reach), 1)
        counts = np.histogram2d(nodes[:, 0], nodes[:, 1], _NODES, [[-0.5, _NODES - 0.5]] * 2)[0]
        radius = np.linalg.norm(np.indices(counts.shape) * (2 * self.reach / (_NODES - 1)) - self.reach, axis=0)
        stretch = np.cosh(radius) * np.sinh(radius) / radius
        self.density = gaussian_filter(counts, sigma, mode="constant") / stretch
        # Without its own kernel, a future is as dense as a new one would be, such as the truth.
        own = map_coordinates(1 / (2 * np.pi * (sigma**2 + 1 / 6) * stretch), nodes.T, order=1)
        self.others = self._density(points) - own

    def level(self, share: float) -> float:
        return max(float(np.quantile(self.others, 1 - share)), self.density.max() * 1e-9)

    def holds(self, point: Floats, share: float) -> bool:
        return bool(self._density(point[None])[0] >= self.level(share))

    def region(self, share: float) -> shapely.MultiPolygon:
        contours = contourpy.contour_generator(z=np.pad(self.density.T, 1), fill_type="OuterOffset")
        return shapely.transform(
            polygons(*contours.filled(self.level(share), np.inf)), lambda nodes: self._metres(nodes - 1)
        )

    def _density(self, points: Floats) -> Floats:
        return np.asarray(map_coordinates(self.density, self._nodes(points).T, order=1))

    def _nodes(self, points: Floats) -> Floats:
        distances = np.linalg.norm(points - self.middle, axis=1, keepdims=True) + 1e-300
        shrunk = (points - self.middle) / distances * np.arcsinh(distances / self.knee)
        return np.asarray((shrunk + self.reach) * (_NODES - 1) / (2 * self.reach))

    def _metres(self, nodes: Floats) -> Floats:
        shrunk = nodes * (2 * self.reach / (_NODES - 1)) - self.reach
        radius = np.linalg.norm(shrunk, axis=1, keepdims=True) + 1e-300
        return np.asarray(self.middle + shrunk / radius * self.knee * np.sinh(radius))
