//! Written by `SKILLSPEC_BLESS=1 cargo xtask bench discover`, which fits it.

use super::model::Model;

#[rustfmt::skip]
#[allow(clippy::approx_constant, reason = "any likeness is chance")]
pub(super) const MODEL: Model = Model {
    rank: [-0.900, 0.927, 0.918, 0.282, 0.866, 0.631, 1.000],
    wanted: [-2.631, 0.297, 0.158, 0.143, 0.812, -0.624, 1.963, 1.769, 0.541, -1.622, 0.990, -0.405, -5.707, 0.648, 4.162, -1.500, 0.154, -0.148],
    right: [-5.301, -0.254, 4.150, 0.422, 1.504, -0.056, 1.315, 0.409, 0.205, -0.566, 0.504, -0.342, -8.063, -0.398, 0.723, -0.637, -0.200, 0.164],
    hint_from: 0.688,
    directive_from: 0.852,
};
