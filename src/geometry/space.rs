//! The space that categories live in, and how it can change under them.

/// The standard deviation of a uniform axis, used until some axis varies.
pub(crate) const UNIFORM_SPREAD: f64 = 0.288_675_134_594_812_9;

/// All that a geometry knows of the data.
#[derive(Clone, Copy)]
pub(crate) struct Space {
    /// The number of axes. It need not be the number of the user's columns.
    pub dim: usize,
    /// The sum of the features' weights, of which the largest is 1. It takes the place of the
    /// papers' d, and equals it when each feature is one axis of the same weight.
    pub total_weight: f64,
    /// The root of the mean variance of the features that vary.
    pub spread: f64,
}

impl Space {
    /// The papers' unit cube.
    pub fn cube(dim: usize) -> Self {
        Self { dim, total_weight: dim as f64, spread: UNIFORM_SPREAD }
    }

    /// The distance between opposite corners.
    pub fn diagonal(&self) -> f64 {
        self.total_weight.sqrt()
    }
}

/// How coordinates must move to keep their place in the data's units.
pub(crate) trait AxisMap {
    /// Rises with `old`, so that a box stays a box.
    fn position(&self, axis: usize, old: f64) -> f64;

    /// What a short length along the axis, at the old coordinate `at`, is multiplied by.
    fn stretch(&self, axis: usize, at: f64) -> f64;

    /// How much the axis counted in a squared distance.
    fn weight(&self, _axis: usize) -> f64 {
        1.0
    }

    /// Whether straight lines stay straight.
    fn is_affine(&self) -> bool;

    /// What a short squared length at a point is multiplied by, on average over its directions.
    fn mean_square_stretch(&self, point: &[f64]) -> f64 {
        let stretches = point.iter().enumerate().map(|(axis, &at)| (axis, self.stretch(axis, at)));
        let squares = stretches.map(|(axis, stretch)| self.weight(axis) * stretch * stretch);
        squares.sum::<f64>() / (0..point.len()).map(|axis| self.weight(axis)).sum::<f64>()
    }

    fn move_point(&self, point: &mut [f64]) {
        point.iter_mut().enumerate().for_each(|(axis, value)| *value = self.position(axis, *value));
    }
}

/// What is different about a space, as a stream goes on.
#[derive(Clone, Copy)]
pub(crate) struct Change<'a> {
    pub axis_map: Option<&'a dyn AxisMap>,
    /// For each axis that is appended, the coordinate that all earlier rows have on it.
    pub added: &'a [f64],
    pub spread: Option<f64>,
    /// The new [`Space::total_weight`].
    pub total_weight: f64,
}
