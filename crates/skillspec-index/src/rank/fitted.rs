//! Written by `SKILLSPEC_BLESS=1 cargo xtask bench discover`, which fits it.

use super::model::Model;

#[rustfmt::skip]
#[allow(clippy::approx_constant, reason = "any likeness is chance")]
pub(super) const MODEL: Model = Model {
    rank: [-0.891, 0.922, 0.914, 0.284, 0.870, 0.632, 0.992],
    wanted: [-3.052, 0.412, -0.322, 0.133, 0.477, -0.700, 1.994, 1.686, 0.513, -0.367, -5.877, 0.722, 4.337, -1.484, 0.181, -0.151],
    right: [-6.327, -0.227, 3.795, 0.426, 1.431, -0.084, 1.279, 0.534, 0.236, -0.337, -8.087, -0.079, 1.405, -0.749, 0.059, -0.015],
    hint_from: 0.700,
    directive_from: 0.798,
};
