"""The signal under a timeline, at no more detail than a screen can show."""

from dataclasses import dataclass

import numpy as np

from ..data.dataset import Dataset
from ..utils.arrays import Array, outline
from .course import Course

MOST_CHANNELS = 4
_MOST_POINTS, _MOST_READ = 4000, 100_000


@dataclass(frozen=True)
class CourseSignal:
    course: Course
    values: Array  # all the data set's
    levels: Array  # epochs x channels
    extremes: Array  # epochs x lowest and highest x channels
    size: Array  # each channel's usual swing

    @classmethod
    def of(cls, dataset: Dataset, course: Course) -> "CourseSignal":
        values = dataset.values[:, :, :MOST_CHANNELS]
        epochs = np.nan_to_num(values[course.rows])
        levels = epochs.mean(axis=1)
        extremes = np.stack([epochs.min(axis=1), epochs.max(axis=1)], axis=1) - levels[:, None]
        size = np.quantile(np.ptp(extremes, axis=1), 0.99, axis=0)
        return cls(course, values, levels, extremes, np.where(size > 0, size, 1))

    def between(self, start: float, stop: float) -> tuple[Array, Array]:
        """Times, and time x channels in units of the usual swing."""
        course, (_, points, width) = self.course, self.values.shape
        shown = np.flatnonzero((course.onsets < stop) & (course.onsets + course.length > start))
        if len(shown) * points > _MOST_READ and len(shown) > _MOST_POINTS / 8:
            times, values = course.onsets[shown].repeat(2), self.extremes[shown]
        else:
            times = course.onsets[shown, None] + np.arange(points) / points * course.length
            values = self.values[course.rows[shown]] - self.levels[shown, None]
        times, values = outline(times.ravel(), values.reshape(-1, width).T, _MOST_POINTS)
        return course.broken_at_gaps(times, values.T / self.size)
