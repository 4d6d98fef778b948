//! Written by `SKILLSPEC_BLESS=1 cargo xtask bench discover`, which fits it.

use super::model::Model;

#[rustfmt::skip]
#[allow(clippy::approx_constant, reason = "any likeness is chance")]
pub(super) const MODEL: Model = Model {
    rank: [-0.859, 0.931, 0.916, 0.296, 0.826, 0.646, 1.078],
    wanted: [-2.844, 0.405, -0.310, 0.128, 0.521, -0.622, 2.103, 1.609, 0.449, -0.360, -6.548, 0.662, 4.411, -1.442, 0.121, -0.108],
    right: [-6.709, -0.243, 3.817, 0.424, 1.608, -0.047, 1.329, 0.557, 0.266, -0.335, -8.107, 0.017, 1.431, -0.745, 0.036, 0.006],
    hint_from: 0.626,
    directive_from: 0.803,
};
