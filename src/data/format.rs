//! What the numbers of a column stand for, if they are not plain ones.

use jiff::{SignedDuration, Timestamp, civil};
use serde::{Deserialize, Serialize};

use super::labels::Label;

pub(crate) const SECONDS_PER_HOUR: f64 = 3600.0;
pub(crate) const SECONDS_PER_DAY: f64 = 24.0 * SECONDS_PER_HOUR;
const EPOCH: civil::DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

/// What the numbers of a column stand for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Format {
    /// Themselves.
    #[default]
    Plain,
    /// 0 is false and 1 is true.
    Boolean,
    /// Seconds since 1970 began. A time that has a zone is taken in UTC.
    Timestamp,
    /// Seconds since midnight.
    TimeOfDay,
    /// Seconds.
    Duration,
    /// Places among these levels.
    Ordered(Vec<Label>),
}

impl Format {
    /// Whether its numbers are seconds.
    pub(crate) fn is_temporal(&self) -> bool {
        matches!(self, Self::Timestamp | Self::TimeOfDay | Self::Duration)
    }

    /// What its values are, in words.
    pub(crate) fn plural(&self) -> &'static str {
        match self {
            Self::Plain | Self::Boolean => "numbers",
            Self::Timestamp => "dates",
            Self::TimeOfDay => "times of day",
            Self::Duration => "durations",
            Self::Ordered(_) => "ordered levels",
        }
    }

    /// The format and the seconds of text in ISO 8601. Without its separators, such text is more
    /// likely a code.
    pub(crate) fn parse(label: &Label) -> Option<(Self, f64)> {
        let Label::Text(text) = label else { return None };
        let text = text.trim();
        let (format, duration) = match text.as_bytes() {
            [_, _, _, _, b'-', _, _, b'-', ..] => (Self::Timestamp, since_1970(text)?),
            [_, _, b':', ..] => {
                let time: civil::Time = text.parse().ok()?;
                (Self::TimeOfDay, time.duration_since(civil::Time::midnight()))
            }
            [b'P', b'T', ..] | [b'-', b'P', b'T', ..] => (Self::Duration, text.parse().ok()?),
            _ => return None,
        };
        // Whole microseconds, as every kind of frame can give them.
        Some((format, duration.as_micros() as f64 / 1e6))
    }

    /// A number in this format as a level. Times become the text that [`Format::parse`] reads.
    pub(crate) fn label(&self, number: f64) -> Label {
        let text = match self {
            Self::Boolean => return Label::Bool(number != 0.0),
            Self::Timestamp => date_and_time(number).map(|it| it.to_string()),
            Self::Duration => Some(duration(number).to_string()),
            _ => None,
        };
        text.map_or(number.into(), Label::from)
    }
}

fn since_1970(text: &str) -> Option<SignedDuration> {
    if let Ok(instant) = text.parse::<Timestamp>() {
        return Some(instant.as_duration());
    }
    let time: civil::DateTime = text.parse().ok()?;
    Some(time.duration_since(EPOCH))
}

/// That of a timestamp, unless it is missing or lies beyond the year 9999.
pub(crate) fn date_and_time(seconds: f64) -> Option<civil::DateTime> {
    EPOCH.checked_add(duration(seconds)).ok().filter(|_| !seconds.is_nan())
}

fn duration(seconds: f64) -> SignedDuration {
    SignedDuration::from_micros((seconds * 1e6).round() as i64)
}
