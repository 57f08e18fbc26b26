//! What a map field is trained to make small.

use crate::numeric::plain::exp_of_negative;

/// No error counts as more than so many times the size that was expected of it.
const LARGEST_RATIO: f32 = 8.0;

#[derive(Clone, Copy)]
pub(super) enum Loss<'a> {
    /// The log loss, with these offsets added to the scores. A row's target is its output. With one
    /// offset there are two classes, and the score is that of the second.
    Log(&'a [f32]),
    Squared,
    /// The negative log likelihood of absolute errors, whose mean is the exponential of the score.
    Size,
}

impl Loss<'_> {
    /// Replaces the scores of a row by the gradient.
    #[inline]
    pub fn gradient(self, target: &[f32], weight: f32, scores: &mut [f32]) {
        match self {
            Self::Log([offset]) => scores[0] = logistic(scores[0] + offset) - target[0],
            Self::Log(offsets) => {
                softmax(offsets, scores);
                scores[target[0] as usize] -= 1.0;
            }
            Self::Squared => {
                for (score, target) in scores.iter_mut().zip(target) {
                    *score -= target;
                }
            }
            Self::Size => {
                for (score, target) in scores.iter_mut().zip(target) {
                    *score = 1.0 - (target * size_of_score(-*score)).min(LARGEST_RATIO);
                }
            }
        }
        for slope in scores {
            *slope *= weight;
        }
    }

    /// The loss of a row that has this gradient at the weight 1.
    pub fn of_gradient(self, target: &[f32], gradient: &[f32]) -> f64 {
        let chance = match self {
            Self::Log([_]) => 1.0 - gradient[0].abs(),
            Self::Log(_) => 1.0 + gradient[target[0] as usize],
            _ => return gradient.iter().map(|&slope| f64::from(slope * slope)).sum(),
        };
        -libm::log(f64::from(chance) + 1e-6)
    }
}

/// The size of an error that a score of [`Loss::Size`] stands for.
pub(super) fn size_of_score(score: f32) -> f32 {
    libm::expf(score.clamp(-20.0, 20.0))
}

fn logistic(score: f32) -> f32 {
    let odds = exp_of_negative(-f64::from(score.abs()));
    (if score < 0.0 { odds } else { 1.0 } / (1.0 + odds)) as f32
}

fn softmax(offsets: &[f32], scores: &mut [f32]) {
    let mut largest = f32::MIN;
    for (score, offset) in scores.iter_mut().zip(offsets) {
        *score += offset;
        largest = largest.max(*score);
    }
    for score in scores.iter_mut() {
        *score = exp_of_negative((*score - largest).into()) as f32;
    }
    let share = 1.0 / scores.iter().sum::<f32>();
    for score in scores {
        *score *= share;
    }
}
