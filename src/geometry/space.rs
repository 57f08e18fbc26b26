//! The space that categories live in, and how it can change under them.

/// The standard deviation of a uniform axis, used until some axis varies.
pub(crate) const UNIFORM_SPREAD: f64 = 0.288_675_134_594_812_9;

/// All that a geometry knows of the data.
#[derive(Clone, Copy)]
pub(crate) struct Space {
    /// The number of axes, each from 0 to 1. It need not be the number of the user's columns.
    pub dim: usize,
    /// The root of the mean variance of the axes that vary.
    pub spread: f64,
}

impl Space {
    pub fn new(dim: usize) -> Self {
        Self { dim, spread: UNIFORM_SPREAD }
    }

    /// The greatest distance between two points.
    pub fn diagonal(&self) -> f64 {
        (self.dim as f64).sqrt()
    }
}

/// How coordinates must move to keep their place in the data's units.
pub(crate) trait Motion {
    /// Rises with `old`, so that a box stays a box.
    fn position(&self, axis: usize, old: f64) -> f64;

    /// What a length along the axis is multiplied by.
    fn stretch(&self, axis: usize) -> f64;

    fn move_point(&self, point: &mut [f64]) {
        point.iter_mut().enumerate().for_each(|(axis, value)| *value = self.position(axis, *value));
    }
}

/// What is different about a space, as a stream goes on.
#[derive(Clone, Copy)]
pub(crate) struct Change<'a> {
    pub motion: Option<&'a dyn Motion>,
    pub spread: Option<f64>,
}
